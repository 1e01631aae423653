#include "lake/iceberg/ledger/manifest_batch.h"

#include <inttypes.h>

#include "store/remote.h"

#define UNSTORED_BYTES_MAX (2 * MANIFEST_TARGET_BYTES)

static void add_object(ManifestBatch *batch, const char *location, Buffer *bytes)
{
    LIST_PUSH(&batch->unstored, (StoreObject){location, buffer_slice(bytes)});
    batch->unstored_bytes += bytes->size;
    *bytes = (Buffer){0};
}

/* Named so that a listing for Hadoop's drafts, which start with a UUID, can leave it out. */
const char *manifest_batch_location(const ManifestBatch *batch, const char *kind, int64_t number,
                                    Arena *arena)
{
    return arena_printf(arena, "%s/%s%s-%" PRId64 "-%s.avro", batch->base->location,
                        store_is_remote(batch->store) ? "metadata/" : MANIFEST_FOLDER, kind, number,
                        batch->uuid);
}

static void take_manifest(void *context, const Manifest *manifest, Buffer *bytes)
{
    ManifestBatch *batch = context;
    ManifestList *written = batch->written;
    Manifest named = *manifest;

    named.location = manifest_batch_location(batch, "manifest", (int64_t)written->manifests.count,
                                             &written->arena);
    manifest_list_add(written, &named);
    add_object(batch, named.location, bytes);
}

ManifestWriter *manifest_batch_writer(ManifestBatch *batch, const PartitionSpec *spec,
                                      bool holds_deletes, Lane lane)
{
    for (size_t i = 0; i < batch->writers.count; i++) {
        const LaneWriter *open = &batch->writers.items[i];

        if (open->spec_id == spec->id && open->holds_deletes == holds_deletes && open->lane == lane)
            return open->writer;
    }
    ManifestKind kind = {batch->shape, spec, holds_deletes, batch->snapshot_id};
    ManifestWriter *writer =
        manifest_writer_create(&kind, batch->groups_partitions, take_manifest, batch);

    LIST_PUSH(&batch->writers, (LaneWriter){spec->id, holds_deletes, lane, writer});
    return writer;
}

static void drop_unstored(ManifestBatch *batch)
{
    for (size_t i = 0; i < batch->unstored.count; i++)
        free((void *)batch->unstored.items[i].bytes.data);
    batch->unstored.count = 0;
    batch->unstored_bytes = 0;
}

static bool store_all(ManifestBatch *batch, Error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < batch->unstored.count; i++)
        ok = metadata_check_size(batch->base, batch->unstored.items[i].bytes.size, err);
    ok = ok && store_put_many(batch->store, batch->unstored.items, batch->unstored.count, err);
    if (!ok && err->kind == ERROR_UNKNOWN)
        err->kind = ERROR_RETRY; /* nothing names these files, whether or not they exist */
    drop_unstored(batch);
    return ok;
}

bool manifest_batch_relieve(ManifestBatch *batch, Error *err)
{
    return batch->unstored_bytes < UNSTORED_BYTES_MAX || store_all(batch, err);
}

void manifest_batch_finish(ManifestBatch *batch)
{
    for (size_t i = 0; i < batch->writers.count; i++)
        manifest_writer_finish(batch->writers.items[i].writer);
    batch->writers.count = 0;
}

bool manifest_batch_store(ManifestBatch *batch, const char *list_location, Buffer *list_bytes,
                          Error *err)
{
    add_object(batch, list_location, list_bytes);
    return store_all(batch, err);
}

void manifest_batch_free(ManifestBatch *batch)
{
    CHECK(batch->writers.count == 0);
    drop_unstored(batch);
    free(batch->writers.items);
    free(batch->unstored.items);
}
