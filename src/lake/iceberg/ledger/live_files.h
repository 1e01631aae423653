/* Reads the files of a snapshot from the store. A missing manifest or list gives ERROR_NOT_FOUND,
 * and a corrupt one an error that names it and the cure for the table at `table_location`. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_LIVE_FILES_H
#define WALBERG_LAKE_ICEBERG_LEDGER_LIVE_FILES_H

#include "lake/iceberg/metadata/manifest.h"

/* What our snapshots give as engine-name. */
#define ENGINE_NAME "walberg"

/* Stands for a set of live files, whatever their order. Zeroed is the empty set. */
typedef struct {
    Uint128 sum;
} FilesDigest;

void files_digest_add(FilesDigest *digest, const char *location, int64_t sequence_number);

/* The manifests of the current snapshot, if there is one. Adds to `out`, also when it fails. */
MUST_CHECK bool live_files_read_list(Store *store, const TableMetadata *metadata, ManifestList *out,
                                     Error *err);

/* Fails if the snapshot has other files than `list` counts: an Avro file that is cut at the end of
 * a block looks whole. */
MUST_CHECK bool live_files_check_list(const Snapshot *snapshot, const ManifestList *list,
                                      Error *err);

/* Visits in the list's order, on the caller's thread. `visit` must not call this again. */
MUST_CHECK bool live_files_visit(Store *store, const char *table_location, const ManifestList *list,
                                 ManifestVisit *visit, void *context, Error *err);

MUST_CHECK bool live_files_digest(Store *store, const char *table_location,
                                  const ManifestList *list, FilesDigest *out, Error *err);

#endif
