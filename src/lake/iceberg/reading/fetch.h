/* Gets the files that a plan is made from: out of the cache, or else from the store and side by
 * side. What it gives is held, and added to `plan->held` whatever the result. */
#ifndef WALBERG_LAKE_ICEBERG_READING_FETCH_H
#define WALBERG_LAKE_ICEBERG_READING_FETCH_H

#include "lake/iceberg/reading/delete_file.h"

MUST_CHECK bool fetch_list(const LakeReaderOptions *options, const Snapshot *snapshot,
                           ScanPlan *plan, const SnapshotManifests **out, Error *err);

/* These fill an item of `out` for each that they are given. */
MUST_CHECK bool fetch_manifests(const LakeReaderOptions *options, const TableVersion *version,
                                const Manifest *const *manifests, size_t count, ScanPlan *plan,
                                const ManifestFiles **out, Error *err);
MUST_CHECK bool fetch_delete_files(const LakeReaderOptions *options,
                                   const FileEntry *const *entries, size_t count, ScanPlan *plan,
                                   const DeleteFile **out, Error *err);
MUST_CHECK bool fetch_vectors(const LakeReaderOptions *options, const FileEntry *const *entries,
                              size_t count, ScanPlan *plan, const DeleteFile **out, Error *err);

#endif
