/* A manifest list: the manifests of one snapshot of an unpartitioned table. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_LIST_H
#define WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_LIST_H

#include "base/arena.h"
#include "base/buffer.h"
#include "codec/avro/reader.h"

typedef enum {
    ENTRY_EXISTING = 0,
    ENTRY_ADDED = 1,
    ENTRY_DELETED = 2,
    ENTRY_STATUS_COUNT,
} EntryStatus;

typedef struct {
    const char *location;
    int64_t file_bytes;
    int64_t spec_id;
    bool holds_deletes;
    int64_t sequence_number;
    int64_t min_sequence_number;
    int64_t added_snapshot_id;
    int64_t file_counts[ENTRY_STATUS_COUNT];
    int64_t row_counts[ENTRY_STATUS_COUNT];
} Manifest;

/* Zeroed is empty. */
typedef struct {
    Arena locations;
    LIST(Manifest) manifests;
} ManifestList;

static inline bool manifest_has_live_files(const Manifest *manifest)
{
    return manifest->file_counts[ENTRY_EXISTING] > 0 || manifest->file_counts[ENTRY_ADDED] > 0;
}

/* Adds a copy. */
void manifest_list_add(ManifestList *list, const Manifest *manifest);

/* Adds copies of those manifests of `from` that have live files. */
void manifest_list_add_live(ManifestList *list, const ManifestList *from);

/* Leaves it empty. */
void manifest_list_free(ManifestList *list);

/* Appends the file's bytes. `parent_id` is 0 if there is no parent. */
void manifest_list_encode(const ManifestList *list, int64_t snapshot_id, int64_t parent_id,
                          int64_t sequence_number, Buffer *out);

/* Adds to `out`, also when it fails: with ERROR_FATAL for bad bytes, and with ERROR_DECISION for an
 * encrypted table. */
MUST_CHECK bool manifest_list_decode(Slice bytes, ManifestList *out, Error *err);

/* The same for one record of such a file. */
MUST_CHECK bool manifest_list_add_record(ManifestList *list, const AvroValue *record, Error *err);

#endif
