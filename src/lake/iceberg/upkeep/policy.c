#include "lake/iceberg/upkeep/policy.h"

#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/upkeep/chooser.h"
#include "lake/iceberg/upkeep/delete_policy.h"

#define LIGHT_GROUP_BYTES (4 * MIB)
#define LIGHT_JOB_BYTES (32 * MIB)

enum {
    HEAVY_JOB_TARGETS = 4, /* its input, in files of the target size */
    THOROUGH_JOB_TARGETS = 16,
    QUIET_COMMITS = 128, /* a partition that they have all passed by counts as idle */
};

static const Tier busy_data = {MERGED_FILES_MIN, 0.5};
static const Tier idle_data = {2, 1.5};
static int by_address(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const Item *)a)->file;
    uintptr_t second = (uintptr_t)((const Item *)b)->file;

    return (first > second) - (first < second);
}

/* Unread deletes count where their entry says whose they are. */
static void list_data(Chooser *chooser)
{
    const Parcel *parcel = chooser->parcel;
    Items *items = &chooser->items;

    items->count = 0;
    for (size_t i = 0; i < parcel->files.count; i++) {
        DataFile *file = parcel->files.items[i];

        if (chooser_may_take(chooser, &file->facts))
            LIST_PUSH(items,
                      (Item){.file = file, .dead_rows = file->facts.row_count - file->live_count});
    }
    if (items->count == 0)
        return;
    qsort(items->items, items->count, sizeof(Item), by_address);
    for (size_t i = 0; i < parcel->deletes.count; i++) {
        const DeleteFile *deletes = parcel->deletes.items[i];
        Item wanted = {.file = delete_file_target(deletes, &chooser->set->files)};
        Item *item = bsearch(&wanted, items->items, items->count, sizeof(Item), by_address);

        if (item != NULL && !deletes->is_read)
            item->dead_rows += MIN_OF(deletes->facts.row_count, DATA_FILE_ROWS_MAX);
    }
    for (size_t i = 0; i < items->count; i++) {
        Item *item = &items->items[i];
        const LiveFile *facts = &((const DataFile *)item->file)->facts;

        item->dead_rows = MIN_OF(item->dead_rows, facts->row_count);
        item->size = (uint64_t)((Uint128)facts->file_bytes * (facts->row_count - item->dead_rows) /
                                MAX_OF(facts->row_count, 1));
    }
    items_sort(items);
}

static size_t count_small(const Chooser *chooser)
{
    size_t count = 0;

    while (count < chooser->items.count &&
           chooser->items.items[count].size < chooser->policy->target_bytes / 2)
        count++;
    return count;
}

static void take_item(Chooser *chooser, Item *item)
{
    CHECK(item != NULL);
    if (item->is_taken)
        return;
    item->is_taken = true;
    chooser->bytes_left -= MIN_OF(chooser->bytes_left, item->size);
    LIST_PUSH(&chooser->choice.inputs, item->file);
}

static bool is_worn(const Chooser *chooser, const Item *item)
{
    const LiveFile *facts = &((const DataFile *)item->file)->facts;

    if (chooser->purges)
        return item->dead_rows > 0;
    return item->dead_rows * DEAD_SHARE >= facts->row_count &&
           (chooser->is_idle || facts->file_bytes - item->size >= DEAD_BYTES_MIN);
}

/* Small files go along with the worn ones, as far as that at most doubles the work. */
static bool take_worn(Chooser *chooser)
{
    Items *items = &chooser->items;
    size_t before = chooser->choice.inputs.count;
    uint64_t bytes = 0;

    for (size_t i = 0; i < items->count; i++) {
        Item *item = &items->items[i];

        if (!is_worn(chooser, item) || !chooser_is_meant(chooser, item->size <= LIGHT_GROUP_BYTES))
            continue;
        chooser->choice.has_more |= chooser->bytes_left == 0;
        if (chooser->bytes_left == 0)
            break;
        take_item(chooser, item);
        bytes += item->size;
    }
    if (chooser->choice.inputs.count == before)
        return false;
    for (size_t i = 0, small = count_small(chooser); i < small && items->items[i].size <= bytes;
         i++) {
        bytes -= items->items[i].size;
        take_item(chooser, &items->items[i]);
    }
    return true;
}

static uint64_t job_bytes(const Policy *policy)
{
    if (policy->effort == EFFORT_LIGHT)
        return LIGHT_JOB_BYTES;
    uint64_t targets = policy->effort == EFFORT_HEAVY ? HEAVY_JOB_TARGETS : THOROUGH_JOB_TARGETS;

    return MAX_OF(targets * policy->target_bytes, LIGHT_JOB_BYTES);
}

static void take_small(Chooser *chooser)
{
    bool is_light = chooser->policy->effort == EFFORT_LIGHT;
    size_t small = count_small(chooser);
    uint64_t bytes;
    size_t count = tier_count(chooser->items.items, small, chooser->is_idle ? idle_data : busy_data,
                              is_light ? LIGHT_GROUP_BYTES : job_bytes(chooser->policy), &bytes);

    if (count == 0 || !chooser_is_meant(chooser, bytes <= LIGHT_GROUP_BYTES))
        return;
    chooser->choice.has_more |= small - count >= MERGED_FILES_MIN;
    for (size_t i = 0; i < count; i++)
        take_item(chooser, &chooser->items.items[i]);
}

static bool is_untidy(const Chooser *chooser, const Item *item)
{
    const Arrangement *arrangement = &chooser->set->arrangement;
    const LiveFile *facts = &((const DataFile *)item->file)->facts;

    return item->dead_rows > 0 || facts->row_count == 0 ||
           facts->file_bytes > 2 * chooser->policy->target_bytes + MIB ||
           !partition_is_of(facts->partition, arrangement->partitioning) ||
           (arrangement->order.count > 0 && facts->order != terms_hash(arrangement->order));
}

/* Where a good part of a partition is rewritten anyway, all of it is, so that no files overlap. */
static void take_untidy(Chooser *chooser)
{
    Items *items = &chooser->items;
    size_t small = count_small(chooser);
    bool is_due = small >= 2;
    uint64_t due_bytes = 0;
    uint64_t bytes = 0;

    for (size_t i = 0; i < items->count; i++) {
        bool untidy = is_untidy(chooser, &items->items[i]);

        is_due |= untidy;
        due_bytes += untidy || i < small ? items->items[i].size : 0;
        bytes += items->items[i].size;
    }
    for (size_t i = 0; is_due && i < items->count; i++)
        if (i < small || due_bytes >= bytes / 4 || is_untidy(chooser, &items->items[i]))
            take_item(chooser, &items->items[i]);
}

static void choose_in_parcel(Chooser *chooser)
{
    list_data(chooser);
    if (chooser->policy->effort == EFFORT_THOROUGH)
        take_untidy(chooser);
    else if (!take_worn(chooser))
        take_small(chooser);
    delete_policy_choose(chooser);
}

Choice policy_choose(const Policy *policy, const FileSet *set)
{
    Chooser chooser = {.policy = policy,
                       .set = set,
                       .purges = policy_needs_all_deletes(policy, set),
                       .bytes_left = job_bytes(policy),
                       .rows_left = RETIRED_ROWS_MAX};
    Parcels parcels;

    parcels_init(&parcels, set);
    /* Each look starts elsewhere, so that no partition always comes too late. */
    size_t count = parcels.list.count;
    size_t start =
        (size_t)((uint64_t)set->sequence_number * UINT64_C(2654435761) % MAX_OF(count, 1));

    for (size_t i = 0; i < count; i++) {
        chooser.choice.has_more |= chooser.bytes_left == 0;
        if (chooser.bytes_left == 0)
            break;
        chooser.parcel = &parcels.list.items[(start + i) % count];
        chooser.is_idle =
            policy->is_idle || set->sequence_number - chooser.parcel->newest >= QUIET_COMMITS;
        choose_in_parcel(&chooser);
    }
    data_files_group(&chooser.choice.inputs);
    free(chooser.items.items);
    parcels_free(&parcels);
    return chooser.choice;
}

bool policy_needs_all_deletes(const Policy *policy, const FileSet *set)
{
    return policy->effort == EFFORT_THOROUGH || set->arrangement.deletes == DELETES_COPY_ON_WRITE;
}

void choice_free(Choice *choice)
{
    free(choice->inputs.items);
    free(choice->retired.items);
    *choice = (Choice){0};
}

bool policy_is_worth_a_look(uint64_t data_files, uint64_t delete_files, bool is_idle)
{
    return delete_files > 0 || data_files >= (is_idle ? idle_data : busy_data).count_min;
}
