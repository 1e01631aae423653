#include "lake/iceberg/ledger/merge_policy.h"

#include "lake/iceberg/metadata/manifest_writer.h"

#define FULL_BYTES ((int64_t)MANIFEST_TARGET_BYTES / 2)

enum {
    SETTLED_RATIO = 4,
    SETTLED_FILES_MIN = 64, /* to copy fewer costs less than for a reader to open them */
    UNSETTLED_DUE = 5,
};

/* The manifests of one group that are not full, smallest first. */
typedef struct {
    const Manifest **items;
    size_t count;
} Group;

static int compare_groups(const Manifest *a, const Manifest *b)
{
    if (a->spec_id != b->spec_id)
        return a->spec_id < b->spec_id ? -1 : 1;
    return a->holds_deletes - b->holds_deletes;
}

static int by_group_and_size(const void *a, const void *b)
{
    const Manifest *first = *(const Manifest *const *)a;
    const Manifest *second = *(const Manifest *const *)b;
    int order = compare_groups(first, second);
    int64_t excess = manifest_live_files(first) - manifest_live_files(second);

    return order != 0 ? order : (excess > 0) - (excess < 0);
}

/* The group that `all` starts with. */
static Group take_group(Group *all)
{
    Group group = {all->items, 1};

    while (group.count < all->count && compare_groups(all->items[0], all->items[group.count]) == 0)
        group.count++;
    all->items += group.count;
    all->count -= group.count;
    return group;
}

static size_t count_unsettled(Group group)
{
    int64_t smaller = 0;
    size_t count = 0;

    for (size_t i = 0; i < group.count; i++) {
        int64_t files = manifest_live_files(group.items[i]);

        if (files <= SETTLED_FILES_MIN || files / SETTLED_RATIO <= smaller)
            count = i + 1;
        smaller += files;
    }
    return count;
}

static size_t count_affordable(Group group)
{
    size_t unsettled = count_unsettled(group);
    int64_t bytes = 0;
    size_t count = 0;

    for (; count < unsettled; count++) {
        bytes += group.items[count]->file_bytes;
        if (bytes > (int64_t)MANIFEST_TARGET_BYTES)
            break;
    }
    return count;
}

static bool is_any_due(Group all)
{
    while (all.count > 0)
        if (count_unsettled(take_group(&all)) >= UNSETTLED_DUE)
            return true;
    return false;
}

/* When one group is due all are merged, so that the commits in between read nothing. */
void merge_policy_choose(const ManifestList *list, Merging merging, bool *is_chosen)
{
    const Manifest **items = NEW_ARRAY(const Manifest *, list->manifests.count);
    Group all = {items, 0};

    for (size_t i = 0; merging != MERGING_NONE && i < list->manifests.count; i++) {
        const Manifest *manifest = &list->manifests.items[i];

        if (manifest_has_live_files(manifest) && manifest->file_bytes < FULL_BYTES)
            items[all.count++] = manifest;
    }
    qsort(items, all.count, sizeof(const Manifest *), by_group_and_size);
    bool is_thorough = merging == MERGING_THOROUGH;

    for (bool is_due = is_thorough || is_any_due(all); is_due && all.count > 0;) {
        Group group = take_group(&all);
        size_t count = is_thorough ? group.count : count_affordable(group);

        for (size_t i = 0; (is_thorough || count > 1) && i < count; i++)
            is_chosen[group.items[i] - list->manifests.items] = true;
    }
    free(items);
}
