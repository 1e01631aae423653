#include "lake/iceberg/upkeep/delete_policy.h"

#include "base/text.h"
#include "lake/iceberg/metadata/partition.h"

enum {
    EQUALITY_KEYS_MIN = 4096, /* for so many, one file is enough if they are a large share */
    /* Turning equality deletes into positions reads the keys of the whole partition. */
    LIGHT_KEY_ROWS = 1 << 21,
    KEY_ROWS_AN_EQUALITY_FILE = 1 << 20,
    EQUALITY_FILES_MAX = 256,
};

/* A deleted row takes a byte or two, so these can be written more often. */
static const Tier busy_deletes = {MERGED_FILES_MIN, 4};
static const Tier busy_own_deletes = {3, 8};
static const Tier idle_deletes = {2, 8};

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

        if (chooser_may_take(chooser, &file->facts) &&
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

    items_sort(items);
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

        if (!delete_file_is_equality(file) && chooser_may_take(chooser, &file->facts)) {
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
            chooser_may_take(chooser, &deletes->items[i]->facts))
            LIST_PUSH(&found, deletes->items[i]);
    if (found.count == 0)
        return;
    uint64_t rows = count_key_rows(chooser, found.items[0]);
    uint64_t count_min =
        MIN_OF(MAX_OF(rows / KEY_ROWS_AN_EQUALITY_FILE, MERGED_FILES_MIN), EQUALITY_FILES_MAX);
    uint64_t keys = 0;

    for (size_t i = 0; i < found.count; i++)
        keys += MIN_OF(found.items[i]->facts.row_count, rows);
    bool is_due = chooser_is_meant(chooser, rows <= LIGHT_KEY_ROWS) &&
                  (!are_wanted || found.count >= count_min ||
                   (keys * DEAD_SHARE >= rows && keys >= EQUALITY_KEYS_MIN));

    for (size_t i = 0; is_due && i < found.count; i++) {
        chooser->choice.has_more |= chooser->rows_left == 0;
        if (chooser->rows_left > 0)
            retire(chooser, found.items[i]);
    }
    free(found.items);
}

void delete_policy_choose(Chooser *chooser)
{
    if (chooser->purges) {
        retire_spent(chooser);
        return;
    }
    retire_equalities(chooser);
    if (chooser->policy->effort == EFFORT_LIGHT)
        retire_positions(chooser);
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
        if (rows * 2 * DEAD_SHARE < parcel->row_count ||
            rows * (parcel->file_bytes / MAX_OF(parcel->row_count, 1)) < DEAD_BYTES_MIN)
            out->count = before;
    }
    parcels_free(&parcels);
}
