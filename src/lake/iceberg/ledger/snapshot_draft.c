#include "lake/iceberg/ledger/snapshot_draft.h"

#include "base/log.h"
#include "lake/iceberg/ledger/carry_over.h"

/* The order of a snapshot's own manifests in its list: see carry_over.c. */
typedef enum {
    RANK_NEW,
    RANK_MIXED,
    RANK_OLD,
    RANK_COUNT,
} Rank;

static bool add_file(SnapshotDraft *draft, ManifestBatch *batch, const NewFile *file, Error *err)
{
    for (size_t i = 0; i < new_file_entry_count(file); i++) {
        LiveFile entry = new_file_entry(file, i);
        const PartitionSpec *spec = table_shape_home(batch->shape, entry.partition);

        CHECK(spec != NULL && entry.sequence_number <= batch->base->last_sequence_number + 1);
        manifest_writer_add(
            manifest_batch_writer(batch, spec, entry.content != CONTENT_DATA, LANE_FRESH), file, i);
        change_tally_add(&draft->tally, &entry);
    }
    return manifest_batch_relieve(batch, err);
}

static bool write_manifests(SnapshotDraft *draft, ManifestBatch *batch,
                            const ManifestList *base_list, ManifestList *untouched, Error *err)
{
    const FileChange *change = draft->change;
    Merging routine = draft->merges_when_due ? MERGING_DUE : MERGING_NONE;
    CarryOver job = {.cache = draft->cache,
                     .change = change,
                     .merging = change->merges_manifests ? MERGING_THOROUGH : routine,
                     .batch = batch,
                     .tally = &draft->tally,
                     .removed = &draft->removed,
                     .untouched = untouched};
    bool ok = true;

    draft->tally.removes_all = change->removes_all;
    draft->tally.keeps_rows = change->keeps_rows;
    for (size_t i = 0; ok && i < change->count; i++)
        ok = add_file(draft, batch, &change->files[i], err);
    ok = ok && carry_over(&job, base_list, err);
    manifest_batch_finish(batch);
    draft->is_portable = !job.has_rewritten && !change->removes_all;
    return ok;
}

static Rank rank_of(const Manifest *manifest)
{
    if (manifest->file_counts[ENTRY_ADDED] == 0)
        return RANK_OLD;
    return manifest->file_counts[ENTRY_EXISTING] > 0 ? RANK_MIXED : RANK_NEW;
}

static void list_own(SnapshotDraft *draft, Rank rank)
{
    for (size_t i = 0; i < draft->own.manifests.count; i++) {
        Manifest manifest = draft->own.manifests.items[i];

        manifest.sequence_number = draft->snapshot.sequence_number;
        manifest.min_sequence_number =
            MIN_OF(manifest.min_sequence_number, manifest.sequence_number);
        if (rank_of(&manifest) == rank)
            manifest_list_add(&draft->list, &manifest);
    }
}

static bool write_list(SnapshotDraft *draft, ManifestBatch *batch, const ManifestList *untouched,
                       Properties stamp, Error *err)
{
    NewSnapshot *snapshot = &draft->snapshot;
    const TableMetadata *base = batch->base;
    ListHeader header = {batch->shape->format_version, snapshot->id, base->current.id,
                         base->last_sequence_number + 1, base->next_row_id};
    Buffer bytes = {0};

    snapshot->sequence_number = header.sequence_number;
    manifest_list_free(&draft->list);
    for (Rank rank = 0; rank < RANK_COUNT; rank++)
        list_own(draft, rank);
    manifest_list_add_live(&draft->list, untouched);
    if (header.format_version == ICEBERG_FORMAT_VECTORS &&
        !manifest_list_give_row_ids(&draft->list, header.first_row_id, &snapshot->row_id_count)) {
        error_set(err, ERROR_DECISION, "the table has used up Iceberg's row ids");
        return error_hint(err, CURE_MOVE_AWAY, base->location);
    }
    snapshot->summary =
        summary_build(&draft->tally, &base->current, &draft->list, stamp, &draft->arena);
    snapshot->manifest_list = manifest_batch_location(batch, "snap", snapshot->id, &draft->arena);
    manifest_list_encode(&draft->list, &header, &bytes);
    return manifest_batch_store(batch, snapshot->manifest_list, &bytes, err);
}

static void remove_object(Store *store, const char *location)
{
    Error err;

    if (location != NULL && !store_delete(store, location, &err))
        log_debug("leaving an unused file behind: %s", err.message);
}

int64_t snapshot_draft_new_id(void)
{
    return (int64_t)(random_u64() % INT64_MAX) + 1;
}

bool snapshot_draft_write(SnapshotDraft *draft, const TableMetadata *base,
                          const ManifestList *base_list, const TableShape *shape, Properties stamp,
                          Error *err)
{
    const FileChange *change = draft->change;
    ManifestBatch batch = {.store = draft->store,
                           .base = base,
                           .shape = shape,
                           .snapshot_id = draft->snapshot.id,
                           .groups_partitions = change->merges_manifests && change->keeps_rows,
                           .written = &draft->own};
    ManifestList untouched = {0};
    bool ok = true;

    random_uuid(batch.uuid);
    if (draft->is_portable) {
        remove_object(draft->store, draft->snapshot.manifest_list);
        manifest_list_add_live(&untouched, base_list);
    } else {
        snapshot_draft_reset(draft);
        ok = write_manifests(draft, &batch, base_list, &untouched, err);
    }
    ok = ok && write_list(draft, &batch, &untouched, stamp, err);
    draft->is_portable &= ok;
    manifest_list_free(&untouched);
    manifest_batch_free(&batch);
    return ok;
}

void snapshot_draft_apply(const SnapshotDraft *draft, FilesDigest *digest)
{
    const FileChange *change = draft->change;

    digest->sum = change->removes_all ? 0 : digest->sum - draft->removed.sum;
    for (size_t i = 0; i < change->count; i++) {
        for (size_t j = 0; j < new_file_entry_count(&change->files[i]); j++) {
            LiveFile entry = new_file_entry(&change->files[i], j);

            if (entry.sequence_number == 0)
                entry.sequence_number = draft->snapshot.sequence_number;
            files_digest_add(digest, &entry);
        }
    }
}

void snapshot_draft_reset(SnapshotDraft *draft)
{
    remove_object(draft->store, draft->snapshot.manifest_list);
    for (size_t i = 0; i < draft->own.manifests.count; i++)
        remove_object(draft->store, draft->own.manifests.items[i].location);
    snapshot_draft_free(draft);
    *draft = (SnapshotDraft){.store = draft->store,
                             .cache = draft->cache,
                             .change = draft->change,
                             .merges_when_due = draft->merges_when_due,
                             .snapshot.id = draft->snapshot.id};
}

void snapshot_draft_free(SnapshotDraft *draft)
{
    manifest_list_free(&draft->list);
    manifest_list_free(&draft->own);
    change_tally_free(&draft->tally);
    arena_free(&draft->arena);
}
