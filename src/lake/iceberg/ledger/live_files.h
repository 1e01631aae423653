/* Reads the files of a snapshot from the store. A missing manifest or list gives ERROR_NOT_FOUND,
 * and a corrupt one an error that names it and the cure for the table at `table_location`. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_LIVE_FILES_H
#define WALBERG_LAKE_ICEBERG_LEDGER_LIVE_FILES_H

#include "base/cache.h"
#include "lake/iceberg/metadata/manifest.h"

/* What our snapshots give as engine-name. */
#define ENGINE_NAME "walberg"

/* Stands for a set of live files, whatever their order. Zeroed is the empty set. */
typedef struct {
    Uint128 sum;
} FilesDigest;

void files_digest_add(FilesDigest *digest, const LiveFile *file);

/* The manifests of the current snapshot, if there is one. Adds to `out`, also when it fails. */
MUST_CHECK bool live_files_read_list(Store *store, const TableMetadata *metadata, ManifestList *out,
                                     Error *err);

/* Fails if the snapshot has other files than `list` counts: an Avro file that is cut at the end of
 * a block looks whole. */
MUST_CHECK bool live_files_check_list(const Snapshot *snapshot, const ManifestList *list,
                                      Error *err);

typedef struct {
    Store *store;
    Cache *cache; /* for the bytes of those that were sound; may be NULL */
} ManifestSource;

typedef struct {
    /* It is asked before a manifest is fetched, and again before it is taken. */
    bool (*wants)(void *context, const Manifest *manifest);
    bool (*take)(void *context, const Manifest *manifest, Slice bytes, Error *err);
    void *context;
} ManifestTaker;

/* These two go through the manifests that have live files, in the list's order and on the caller's
 * thread. What they call must not call either again. `shape` is as for manifest_decode_in. */
MUST_CHECK bool live_files_fetch(ManifestSource source, const ManifestList *list,
                                 const ManifestTaker *taker, Error *err);
MUST_CHECK bool live_files_visit(ManifestSource source, const char *table_location,
                                 const TableShape *shape, const ManifestList *list,
                                 ManifestVisit *visit, void *context, Error *err);

/* Adds the name and the cure to an error from decoding that file. Returns false. */
bool live_files_report_unreadable(const char *file, const char *table_location, Error *err);

MUST_CHECK bool live_files_digest(Store *store, const char *table_location,
                                  const ManifestList *list, FilesDigest *out, Error *err);

#endif
