#include "lake/iceberg/upkeep/policy.h"

#include "base/text.h"
#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/upkeep/parcel.h"

#define LIGHT_GROUP_BYTES (4 * MIB)
#define LIGHT_JOB_BYTES (32 * MIB)
#define DEAD_BYTES_MIN (64 * KIB) /* less is not worth a commit while the partition is in use */

enum {
    HEAVY_JOB_TARGETS = 4, /* its input, in files of the target size */
    THOROUGH_JOB_TARGETS = 16,
    DEAD_SHARE = 10,
    MERGED_FILES_MIN = 8,
    UNCLEAR_ROWS_MIN = 1024,
    EQUALITY_KEYS_MIN = 4096, /* for so many, one file is enough if they are a large share */
    QUIET_COMMITS = 128,      /* a partition that they have all passed by counts as idle */
    /* Writing them holds up a round, by some milliseconds for each 100,000. */
    RETIRED_ROWS_MAX = 1 << 21,
    /* Turning equality deletes into positions reads the keys of the whole partition. */
    LIGHT_KEY_ROWS = 1 << 21,
    KEY_ROWS_AN_EQUALITY_FILE = 1 << 20,
    EQUALITY_FILES_MAX = 256,
};

/* When files of rising sizes are merged. */
typedef struct {
    size_t count_min;
    double largest_to_rest; /* the most that this may be */
} Tier;

static const Tier busy_data = {MERGED_FILES_MIN, 0.5};
static const Tier idle_data = {2, 1.5};
/* A deleted row takes a byte or two, so these can be written more often. */
static const Tier busy_deletes = {MERGED_FILES_MIN, 4};
static const Tier busy_own_deletes = {3, 8};
static const Tier idle_deletes = {2, 8};

typedef struct {
    void *file;
    uint64_t size; /* the bytes of live rows, or the rows of a delete file */
    uint64_t dead_rows;
    bool is_taken;
} Item;

typedef LIST(Item) Items;

typedef struct {
    const Policy *policy;
    const FileSet *set;
    bool purges; /* every deleted row must go */
    uint64_t bytes_left;
    uint64_t rows_left;
    Choice choice;

    const Parcel *parcel;
    bool is_idle;
    Items items; /* of the parcel */
} Chooser;

static int by_size(const void *a, const void *b)
{
    uint64_t first = ((const Item *)a)->size;
    uint64_t second = ((const Item *)b)->size;

    return (first > second) - (first < second);
}

static void sort_items(Items *items)
{
    if (items->count > 0)
        qsort(items->items, items->count, sizeof(Item), by_size);
}

/* How many of the smallest to merge, within `size_max` together. Sets `*size` to what they have. */
static size_t tier_count(const Item *items, size_t count, Tier tier, uint64_t size_max,
                         uint64_t *size)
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

static bool may_take(const Chooser *chooser, const LiveFile *file)
{
    return chooser->policy->may_take(chooser->policy->context, file->location);
}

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

        if (may_take(chooser, &file->facts))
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
    sort_items(items);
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
    if (item->is_taken)
        return;
    item->is_taken = true;
    chooser->bytes_left -= MIN_OF(chooser->bytes_left, item->size);
    LIST_PUSH(&chooser->choice.inputs, item->file);
}

static bool is_ours(const Chooser *chooser, bool is_light)
{
    return is_light == (chooser->policy->effort == EFFORT_LIGHT);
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

        if (!is_worn(chooser, item) || !is_ours(chooser, item->size <= LIGHT_GROUP_BYTES))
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

    if (count == 0 || !is_ours(chooser, bytes <= LIGHT_GROUP_BYTES))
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

static void retire(Chooser *chooser, DeleteFile *file)
{
    chooser->rows_left -= MIN_OF(chooser->rows_left, file->facts.row_count);
    LIST_PUSH(&chooser->choice.retired, file);
}

static bool is_dangling(const Chooser *chooser, const DeleteFile *file)
{
    if (file->facts.target != NULL)
        return delete_file_target(file, &chooser->set->files) == NULL;
    return chooser->parcel->files.count == 0 && !partition_is_global(file->facts.partition);
}

/* With all deletes read, they can go once the files that have any are rewritten. */
static void retire_spent(Chooser *chooser)
{
    const DeleteFileList *deletes = &chooser->parcel->deletes;
    bool is_spent = true;

    for (size_t i = 0; i < chooser->items.count; i++)
        is_spent &= chooser->items.items[i].dead_rows == 0 || chooser->items.items[i].is_taken;
    if (chooser->policy->effort != EFFORT_THOROUGH)
        is_spent &= chooser->items.count == chooser->parcel->files.count;
    for (size_t i = 0; is_spent && i < deletes->count; i++) {
        DeleteFile *file = deletes->items[i];

        if (may_take(chooser, &file->facts) &&
            (file->facts.target == NULL || is_dangling(chooser, file)))
            retire(chooser, file);
    }
}

/* Merges position deletes that are all for one data file, or all for several. */
static void retire_tier(Chooser *chooser, bool have_target)
{
    Items *items = &chooser->items;
    Tier tier = chooser->is_idle ? idle_deletes : have_target ? busy_own_deletes : busy_deletes;
    uint64_t rows;

    sort_items(items);
    size_t count = tier_count(items->items, items->count, tier, RETIRED_ROWS_MAX, &rows);

    chooser->choice.has_more |= count > 0 && chooser->rows_left == 0;
    if (chooser->rows_left == 0)
        return;
    for (size_t i = 0; i < count; i++)
        retire(chooser, items->items[i].file);
}

static void retire_positions(Chooser *chooser)
{
    const DeleteFileList *deletes = &chooser->parcel->deletes;

    bool has_enough = chooser->is_idle || deletes->count >= MERGED_FILES_MIN;

    chooser->items.count = 0;
    for (size_t i = 0; has_enough && i < deletes->count; i++) {
        DeleteFile *file = deletes->items[i];

        if (!delete_file_is_equality(file) && may_take(chooser, &file->facts)) {
            if (is_dangling(chooser, file))
                retire(chooser, file);
            else if (!live_file_is_vector(&file->facts))
                LIST_PUSH(&chooser->items, (Item){.file = file, .size = file->facts.row_count});
        }
        if (i + 1 < deletes->count &&
            text_equal(file->facts.target, deletes->items[i + 1]->facts.target))
            continue;
        retire_tier(chooser, file->facts.target != NULL);
        chooser->items.count = 0;
    }
}

static uint64_t count_key_rows(const Chooser *chooser, const DeleteFile *file)
{
    uint64_t rows = 0;

    if (!partition_is_global(file->facts.partition))
        return chooser->parcel->row_count;
    for (size_t i = 0; i < chooser->set->files.count; i++)
        rows += chooser->set->files.items[i]->facts.row_count;
    return rows;
}

/* They cannot be merged, and some readers refuse them: only a table that asks for them keeps any.
 */
static void retire_equalities(Chooser *chooser)
{
    const DeleteFileList *deletes = &chooser->parcel->deletes;
    bool are_wanted = chooser->set->arrangement.deletes == DELETES_EQUALITY && !chooser->is_idle;
    DeleteFileList found = {0};

    for (size_t i = 0; i < deletes->count; i++)
        if (delete_file_is_equality(deletes->items[i]) &&
            may_take(chooser, &deletes->items[i]->facts))
            LIST_PUSH(&found, deletes->items[i]);
    if (found.count == 0)
        return;
    uint64_t rows = count_key_rows(chooser, found.items[0]);
    uint64_t count_min =
        MIN_OF(MAX_OF(rows / KEY_ROWS_AN_EQUALITY_FILE, MERGED_FILES_MIN), EQUALITY_FILES_MAX);
    uint64_t keys = 0;

    for (size_t i = 0; i < found.count; i++)
        keys += MIN_OF(found.items[i]->facts.row_count, rows);
    bool is_due = is_ours(chooser, rows <= LIGHT_KEY_ROWS) &&
                  (!are_wanted || found.count >= count_min ||
                   (keys * DEAD_SHARE >= rows && keys >= EQUALITY_KEYS_MIN));

    for (size_t i = 0; is_due && i < found.count; i++) {
        chooser->choice.has_more |= chooser->rows_left == 0;
        if (chooser->rows_left > 0)
            retire(chooser, found.items[i]);
    }
    free(found.items);
}

static void choose_in_parcel(Chooser *chooser)
{
    list_data(chooser);
    if (chooser->policy->effort == EFFORT_THOROUGH)
        take_untidy(chooser);
    else if (!take_worn(chooser))
        take_small(chooser);
    if (chooser->purges) {
        retire_spent(chooser);
        return;
    }
    retire_equalities(chooser);
    if (chooser->policy->effort == EFFORT_LIGHT)
        retire_positions(chooser);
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

static bool is_shared(const DeleteFile *file)
{
    return !delete_file_is_equality(file) && file->facts.target == NULL;
}

void policy_list_unclear(const FileSet *set, DeleteFileList *out)
{
    Parcels parcels;

    parcels_init(&parcels, set);
    for (size_t p = 0; p < parcels.list.count; p++) {
        const Parcel *parcel = &parcels.list.items[p];
        size_t before = out->count;
        Uint128 rows = 0;

        for (size_t i = 0; i < parcel->deletes.count; i++) {
            if (is_shared(parcel->deletes.items[i])) {
                LIST_PUSH(out, parcel->deletes.items[i]);
                rows += parcel->deletes.items[i]->facts.row_count;
            }
        }
        if (rows < UNCLEAR_ROWS_MIN || rows * 2 * DEAD_SHARE < parcel->row_count)
            out->count = before;
    }
    parcels_free(&parcels);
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
