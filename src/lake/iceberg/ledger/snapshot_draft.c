#include "lake/iceberg/ledger/snapshot_draft.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/random.h"
#include "lake/iceberg/ledger/live_files.h"

/* Removed files get manifests of their own, which the next commit can leave out. */
typedef enum {
    PART_ADDED_DATA,
    PART_ADDED_DELETES,
    PART_REMOVED_DATA,
    PART_REMOVED_DELETES,
    PART_COUNT,
} Part;

/* One call of snapshot_draft_write. */
typedef struct {
    SnapshotDraft *draft;
    const TableMetadata *base;
    char uuid[UUID_TEXT_SIZE];
    ManifestWriter writers[PART_COUNT];
    Buffer manifest_bytes[PART_COUNT]; /* empty until the writer starts */
    Buffer list_bytes;
    StoreObject objects[PART_COUNT + 1];
    size_t object_count;
} Writing;

static ManifestWriter *writer_for(Writing *writing, bool removes, Content content)
{
    bool holds_deletes = content != CONTENT_DATA;
    Part part = (removes ? PART_REMOVED_DATA : PART_ADDED_DATA) + holds_deletes;

    if (writing->manifest_bytes[part].size == 0)
        manifest_writer_start(&writing->writers[part], writing->base, &writing->draft->schema,
                              writing->draft->snapshot.id, holds_deletes,
                              &writing->manifest_bytes[part]);
    return &writing->writers[part];
}

static void remove_entry(void *context, const ManifestEntry *entry)
{
    Writing *writing = context;
    const LiveFile *file = &entry->file;

    manifest_writer_remove(writer_for(writing, true, file->content), entry);
    file_tally_add(&writing->draft->tally.removed, file->content, file->row_count,
                   file->file_bytes);
}

static void finish_manifest(Writing *writing, Part part)
{
    SnapshotDraft *draft = writing->draft;
    Manifest manifest = manifest_writer_finish(&writing->writers[part]);

    /* Named so that a listing for Hadoop's drafts, which start with a UUID, can leave it out. */
    manifest.location = arena_printf(&draft->arena, "%s/metadata/manifest-%s-%zu.avro",
                                     writing->base->location, writing->uuid, writing->object_count);
    manifest_list_add(&draft->own, &manifest);
    writing->objects[writing->object_count++] =
        (StoreObject){manifest.location, buffer_slice(&writing->manifest_bytes[part])};
}

static bool encode_manifests(Writing *writing, const ManifestList *base_list, Error *err)
{
    SnapshotDraft *draft = writing->draft;
    const FileChange *change = draft->change;

    draft->tally.removes_all = change->removes_all;
    for (size_t i = 0; i < change->count; i++) {
        const NewFile *file = &change->files[i];

        manifest_writer_add(writer_for(writing, false, file->content), file);
        file_tally_add(&draft->tally.added, file->content, file->summary.row_count,
                       file->summary.file_bytes);
    }
    bool ok = !change->removes_all || live_files_visit(draft->store, writing->base->location,
                                                       base_list, remove_entry, writing, err);

    for (Part part = 0; part < PART_COUNT; part++)
        if (writing->manifest_bytes[part].size > 0)
            finish_manifest(writing, part);
    return ok;
}

static void encode_list(Writing *writing, const ManifestList *base_list, Properties stamp)
{
    SnapshotDraft *draft = writing->draft;
    NewSnapshot *snapshot = &draft->snapshot;
    const TableMetadata *base = writing->base;

    snapshot->sequence_number = base->last_sequence_number + 1;
    manifest_list_free(&draft->list);
    for (size_t i = 0; i < draft->own.manifests.count; i++) {
        Manifest manifest = draft->own.manifests.items[i];

        manifest.sequence_number = snapshot->sequence_number;
        manifest.min_sequence_number = snapshot->sequence_number;
        manifest_list_add(&draft->list, &manifest);
    }
    if (!draft->change->removes_all)
        manifest_list_add_live(&draft->list, base_list);

    snapshot->summary =
        summary_build(&draft->tally, &base->current, &draft->list, stamp, &draft->arena);
    snapshot->manifest_list = arena_printf(&draft->arena, "%s/metadata/snap-%" PRId64 "-%s.avro",
                                           base->location, snapshot->id, writing->uuid);
    manifest_list_encode(&draft->list, snapshot->id, base->current.id, snapshot->sequence_number,
                         &writing->list_bytes);
    writing->objects[writing->object_count++] =
        (StoreObject){snapshot->manifest_list, buffer_slice(&writing->list_bytes)};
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
                          const ManifestList *base_list, Properties stamp, Error *err)
{
    Writing writing = {.draft = draft, .base = base};

    remove_object(draft->store, draft->snapshot.manifest_list);
    random_uuid(writing.uuid);
    bool ok = draft->has_manifests || encode_manifests(&writing, base_list, err);

    draft->has_manifests = true;
    if (ok) {
        encode_list(&writing, base_list, stamp);
        for (size_t i = 0; ok && i < writing.object_count; i++)
            ok = metadata_check_size(base, writing.objects[i].bytes.size, err);
        ok = ok && store_put_many(draft->store, writing.objects, writing.object_count, err);
    }
    if (!ok && err->kind == ERROR_UNKNOWN)
        err->kind = ERROR_RETRY; /* nothing names these files, whether or not they exist */

    for (Part part = 0; part < PART_COUNT; part++)
        buffer_free(&writing.manifest_bytes[part]);
    buffer_free(&writing.list_bytes);
    return ok;
}

void snapshot_draft_reset(SnapshotDraft *draft)
{
    remove_object(draft->store, draft->snapshot.manifest_list);
    for (size_t i = 0; i < draft->own.manifests.count; i++)
        remove_object(draft->store, draft->own.manifests.items[i].location);
    snapshot_draft_free(draft);
    *draft = (SnapshotDraft){
        .store = draft->store, .change = draft->change, .snapshot.id = draft->snapshot.id};
}

void snapshot_draft_free(SnapshotDraft *draft)
{
    manifest_list_free(&draft->list);
    manifest_list_free(&draft->own);
    arena_free(&draft->arena);
}
