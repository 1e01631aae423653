/* A manifest list: the manifests of one snapshot. */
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
    Slice partitions; /* the Avro array that sums them up; empty if they are unknown */
    bool has_row_ids;
    int64_t first_row_id;
} Manifest;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(Manifest) manifests;
} ManifestList;

static inline int64_t manifest_live_files(const Manifest *manifest)
{
    return manifest->file_counts[ENTRY_EXISTING] + manifest->file_counts[ENTRY_ADDED];
}

static inline bool manifest_has_live_files(const Manifest *manifest)
{
    return manifest_live_files(manifest) > 0;
}

/* Adds a copy. */
void manifest_list_add(ManifestList *list, const Manifest *manifest);

/* Adds copies of those manifests of `from` that have live files. */
void manifest_list_add_live(ManifestList *list, const ManifestList *from);

/* Leaves it empty. */
void manifest_list_free(ManifestList *list);

/* Gives row ids, from `first` on, to the data manifests that have none. `*count` takes how many.
 * False if there are not so many left. */
MUST_CHECK bool manifest_list_give_row_ids(ManifestList *list, int64_t first, int64_t *count);

typedef struct {
    int64_t format_version;
    int64_t snapshot_id;
    int64_t parent_id; /* 0 if there is none */
    int64_t sequence_number;
    int64_t first_row_id;
} ListHeader;

/* Appends the file's bytes. */
void manifest_list_encode(const ManifestList *list, const ListHeader *header, Buffer *out);

/* Adds to `out`, also when it fails: with ERROR_FATAL for bad bytes, and with ERROR_DECISION for an
 * encrypted table. */
MUST_CHECK bool manifest_list_decode(Slice bytes, ManifestList *out, Error *err);

/* The same for one record of such a file. */
MUST_CHECK bool manifest_list_add_record(ManifestList *list, const AvroValue *record, Error *err);

#endif
