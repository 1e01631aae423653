#include "lake/iceberg/upkeep/chooser.h"

static int by_size(const void *a, const void *b)
{
    uint64_t first = ((const Item *)a)->size;
    uint64_t second = ((const Item *)b)->size;

    return (first > second) - (first < second);
}

void items_sort(Items *items)
{
    if (items->count > 0)
        qsort(items->items, items->count, sizeof(Item), by_size);
}

size_t tier_count(const Item *items, size_t count, Tier tier, uint64_t size_max, uint64_t *size)
{
    uint64_t rest = 0;
    size_t best = 0;

    *size = 0;
    for (size_t i = 0; i < count && rest + items[i].size <= size_max; rest += items[i++].size) {
        if (i + 1 >= tier.count_min &&
            (double)items[i].size <= tier.largest_to_rest * (double)rest) {
            best = i + 1;
            *size = rest + items[i].size;
        }
    }
    return best;
}

bool chooser_may_take(const Chooser *chooser, const LiveFile *file)
{
    return chooser->policy->may_take(chooser->policy->context, file->location);
}

bool chooser_is_meant(const Chooser *chooser, bool is_light)
{
    return is_light == (chooser->policy->effort == EFFORT_LIGHT);
}
