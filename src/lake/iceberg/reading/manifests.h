/* Manifest lists and manifests as a reader keeps them, with all that it can skip files by. They are
 * cached objects. A missing file gives ERROR_NOT_FOUND. */
#ifndef WALBERG_LAKE_ICEBERG_READING_MANIFESTS_H
#define WALBERG_LAKE_ICEBERG_READING_MANIFESTS_H

#include "lake/iceberg/metadata/manifest.h"
#include "lake/iceberg/reading/specs.h"
#include "lake/reading.h"

/* Of a column in a file, or of a partition field in a manifest. A count is -1 if it is unknown, and
 * the data of a bound NULL. */
typedef struct {
    int64_t id;
    int64_t value_count;
    int64_t null_count;
    int64_t nan_count;
    Slice lower;
    Slice upper;
} ColumnFacts;

typedef struct {
    Manifest manifest;
    const ColumnFacts *partitions; /* in the order of the spec's fields */
    size_t partition_count;
} ListedManifest;

/* Those with live files, oldest first. */
typedef struct {
    Cached cached;
    LIST(ListedManifest) manifests;
} SnapshotManifests;

typedef struct {
    LiveFile file; /* its keys have only their ids */
    const char *format;
    uint64_t location_hash;
    uint64_t partition_hash;
    const ColumnFacts *columns;
    size_t column_count;
} FileEntry;

typedef LIST(const FileEntry *) FileEntries;

/* The live ones. */
typedef struct {
    Cached cached;
    LIST(FileEntry) entries;
} ManifestFiles;

/* Release `*out` whatever the result. */
MUST_CHECK bool snapshot_manifests_parse(Slice bytes, const Snapshot *snapshot,
                                         const SnapshotManifests **out, Error *err);
MUST_CHECK bool manifest_files_parse(Slice bytes, const Manifest *manifest,
                                     const PartitionSpec *spec, const ManifestFiles **out,
                                     Error *err);

/* NULL if the entry says nothing of that column. */
const ColumnFacts *file_entry_facts(const FileEntry *entry, int64_t id);

uint64_t location_hash(Slice location);

#endif
