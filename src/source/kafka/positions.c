#include "source/kafka/positions.h"

#include "base/text.h"

enum {
    ABRIDGED_TOPICS_MAX = 3
};

bool position_is_valid(const char *text)
{
    Places places = {0};
    bool is_so = places_parse(text, &places);

    places_free(&places);
    return is_so;
}

char *position_merge(const char *a, const char *b)
{
    Places places = {0};

    CHECK(places_parse(a, &places) && places_parse(b, &places));
    char *merged = places_format(&places);

    places_free(&places);
    return merged;
}

char *position_abridge(const char *text)
{
    Places places = {0};

    CHECK(places_parse(text, &places));
    Places shown = {places.items, MIN_OF(places.count, ABRIDGED_TOPICS_MAX), 0};

    for (TopicPlace *topic = shown.items; topic != NULL && topic < shown.items + shown.count;
         topic++) {
        for (size_t i = 0; i < topic->partitions.count; i++) {
            topic->partitions.items[i].witness = 0;
            text_replace(&topic->partitions.items[i].mark, NULL);
        }
    }
    char *first = places_format(&shown);
    char *brief = shown.count < places.count
                      ? text_format("%s and %zu more", first, places.count - shown.count)
                      : text_copy(first);

    free(first);
    places_free(&places);
    return brief;
}

static uint64_t count_between(const TopicPlace *from, const TopicPlace *to)
{
    uint64_t count = 0;

    for (size_t i = 0; i < to->partitions.count; i++) {
        const PartitionPlace *end = &to->partitions.items[i];
        const PartitionPlace *start = from ? place_find_partition(from, end->partition) : NULL;

        count += (uint64_t)MAX_OF(end->offset - (start != NULL ? start->offset : -1), 0);
    }
    return count;
}

uint64_t position_distance(const char *from, const char *to)
{
    Places starts = {0};
    Places ends = {0};
    uint64_t count = 0;

    CHECK(places_parse(from, &starts) && places_parse(to, &ends));
    for (size_t i = 0; i < ends.count; i++)
        count += count_between(places_find(&starts, ends.items[i].topic), &ends.items[i]);
    places_free(&starts);
    places_free(&ends);
    return count;
}

void position_pick(const char *text, TopicTest *test, const void *context, bool passes, Places *out)
{
    Places all = {0};

    CHECK(places_parse(text, &all));
    for (size_t i = 0; i < all.count; i++)
        if (test(context, all.items[i].topic) == passes)
            places_add(out, &all.items[i]);
    places_free(&all);
}
