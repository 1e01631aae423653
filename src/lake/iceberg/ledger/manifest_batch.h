/* The manifests that one attempt at a snapshot writes, on their way to the store. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_MANIFEST_BATCH_H
#define WALBERG_LAKE_ICEBERG_LEDGER_MANIFEST_BATCH_H

#include "base/random.h"
#include "lake/iceberg/metadata/manifest_writer.h"

/* Entries of one spec and content share a manifest if they are in the same lane. */
typedef enum {
    LANE_FRESH,   /* the new files, and those that are likely to change along with them */
    LANE_SETTLED, /* the others, which then need not be copied each time */
    LANE_REMOVED, /* a mass of removed files, which the next commit can leave out */
} Lane;

typedef struct {
    int64_t spec_id;
    bool holds_deletes;
    Lane lane;
    ManifestWriter *writer;
} LaneWriter;

/* Fill in the first six, and zero the rest. */
typedef struct {
    Store *store;
    const TableMetadata *base;
    const TableShape *shape;
    int64_t snapshot_id;
    bool groups_partitions;
    ManifestList *written; /* takes each manifest before it is stored */

    char uuid[UUID_TEXT_SIZE]; /* in the names of its files */
    LIST(LaneWriter) writers;
    LIST(StoreObject) unstored; /* it owns their bytes */
    size_t unstored_bytes;
} ManifestBatch;

/* For a file of the batch. `kind` and `number` tell it from the others. */
const char *manifest_batch_location(const ManifestBatch *batch, const char *kind, int64_t number,
                                    Arena *arena);

ManifestWriter *manifest_batch_writer(ManifestBatch *batch, const PartitionSpec *spec,
                                      bool holds_deletes, Lane lane);

/* Stores the manifests that are complete, if they take much memory. */
MUST_CHECK bool manifest_batch_relieve(ManifestBatch *batch, Error *err);

/* Completes all manifests. */
void manifest_batch_finish(ManifestBatch *batch);

/* Stores what is left along with the snapshot's list, whose bytes it takes over. */
MUST_CHECK bool manifest_batch_store(ManifestBatch *batch, const char *list_location,
                                     Buffer *list_bytes, Error *err);

/* It must have been finished. */
void manifest_batch_free(ManifestBatch *batch);

#endif
