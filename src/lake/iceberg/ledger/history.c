#include "lake/iceberg/ledger/history.h"

#include "base/text.h"
#include "lake/iceberg/metadata/json_text.h"
#include "lake/iceberg/metadata/metadata_update.h"

typedef struct {
    int64_t wanted_id;
    int64_t wanted_sequence_number;
    Snapshot reached; /* the oldest ancestor so far; only its numbers are used */
    int64_t altered_by;
    bool lacks_parents; /* the catalog shows one snapshot and no history, as Nessie does */
} Walk;

static bool changes_rows(const Snapshot *snapshot)
{
    static const char *const counts[] = {"added-data-files", "deleted-data-files",
                                         "added-delete-files", "removed-delete-files"};
    const json_t *summary = snapshot->summary;

    if (text_equal(json_text_at(summary, "operation"), "replace") ||
        json_text_at(summary, SIDE_COMMIT_KEY) != NULL)
        return false;

    /* The counts are optional, so their absence says nothing unless there are totals. */
    bool has_changes = json_object_get(summary, "total-data-files") == NULL;

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const char *count = json_string_value(json_object_get(summary, counts[i]));

        has_changes |= count != NULL && !text_equal(count, "0");
    }
    return has_changes;
}

static void reach(Walk *walk, const Snapshot *snapshot)
{
    walk->reached = *snapshot;
    if (walk->altered_by == 0 && snapshot->id != walk->wanted_id && changes_rows(snapshot))
        walk->altered_by = snapshot->id;
}

static Ancestry judge(const Walk *walk)
{
    const Snapshot *reached = &walk->reached;

    if (reached->id == walk->wanted_id || reached->parent_id == walk->wanted_id)
        return ANCESTRY_DESCENDS;

    if (walk->lacks_parents && reached->sequence_number > walk->wanted_sequence_number)
        return ANCESTRY_UNKNOWN;

    /* Each snapshot has a sequence number of its own, above its parent's. */
    if (reached->parent_id == 0 || reached->sequence_number - 1 <= walk->wanted_sequence_number)
        return ANCESTRY_DIVERGES;
    return ANCESTRY_UNKNOWN;
}

static int newest_first(const void *a, const void *b)
{
    int64_t first = ((const Snapshot *)a)->sequence_number;
    int64_t second = ((const Snapshot *)b)->sequence_number;

    return (first < second) - (first > second);
}

/* Follows parents as far as `metadata` has them. */
static void walk_back(Walk *walk, const TableMetadata *metadata)
{
    size_t count = metadata_snapshot_count(metadata);

    if (count == 0)
        return;
    Snapshot *snapshots = NEW_ARRAY(Snapshot, count);

    for (size_t i = 0; i < count; i++)
        snapshots[i] = metadata_snapshot(metadata, i);
    qsort(snapshots, count, sizeof *snapshots, newest_first);
    for (size_t i = 0; i < count && judge(walk) == ANCESTRY_UNKNOWN; i++)
        if (snapshots[i].id == walk->reached.parent_id && snapshots[i].sequence_number >= 0)
            reach(walk, &snapshots[i]);
    free(snapshots);
}

/* A file that is gone or corrupt has no evidence to give, and the table does not depend on it. */
static bool walk_back_in_file(Walk *walk, Store *store, const char *file, Error *err)
{
    Buffer bytes = {0};
    TableMetadata *earlier = NULL;
    bool found = store_get(store, file, METADATA_BYTES_MAX, &bytes, err);
    bool ok = found || err->kind == ERROR_NOT_FOUND;

    if (found && metadata_parse(buffer_slice(&bytes), &earlier, err))
        walk_back(walk, earlier);
    metadata_free(earlier);
    buffer_free(&bytes);
    return ok;
}

bool history_trace(Store *store, const TableMetadata *metadata, int64_t snapshot_id,
                   int64_t sequence_number, Lineage *out, Error *err)
{
    Walk walk = {.wanted_id = snapshot_id, .wanted_sequence_number = sequence_number};
    size_t count = metadata_log_count(metadata);

    walk.lacks_parents =
        count == 0 && metadata_snapshot_count(metadata) == 1 && metadata->current.parent_id == 0;
    reach(&walk, &metadata->current);
    if (judge(&walk) == ANCESTRY_UNKNOWN)
        walk_back(&walk, metadata);
    for (size_t i = 0; i < MIN_OF(count, METADATA_LOG_DEFAULT) && judge(&walk) == ANCESTRY_UNKNOWN;
         i++) {
        const char *file = metadata_log_file(metadata, count - 1 - i);

        if (file != NULL && !walk_back_in_file(&walk, store, file, err))
            return false;
    }
    *out = (Lineage){judge(&walk), walk.altered_by};
    return true;
}
