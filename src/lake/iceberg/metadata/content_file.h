/* A data or delete file, as manifests describe it. Partitions are as partition.h gives them, and
 * sort orders as terms_hash does. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_CONTENT_FILE_H
#define WALBERG_LAKE_ICEBERG_METADATA_CONTENT_FILE_H

#include "codec/parquet/writer.h"

enum {
    FIELD_ID_DELETE_PATH = 2147483546,
    FIELD_ID_DELETE_POSITION = 2147483545,
    FIELD_ID_ROW_ID = 2147483540,
    FIELD_ID_LAST_UPDATED = 2147483539,
};

typedef enum {
    CONTENT_DATA = 0,
    CONTENT_POSITION_DELETES = 1, /* or a deletion vector */
    CONTENT_EQUALITY_DELETES = 2,
} Content;

/* Where a deletion vector is in its Puffin file. Zeroed is none. */
typedef struct {
    uint64_t offset;
    uint64_t bytes;
} VectorPlace;

typedef struct {
    const char *target;
    Slice partition; /* the target's */
    uint64_t row_count;
    VectorPlace place;
} NewVector;

/* A file that we wrote. */
typedef struct {
    Content content;
    const char *location;
    ParquetSummary summary;   /* it follows `schema`; unused for position deletes */
    const char *first_target; /* of those: the least and the greatest data file location in it */
    const char *last_target;
    Schema schema; /* that it was written with; of equality deletes, the fields that they compare */
    Slice partition;
    uint64_t order;
    int64_t sequence_number; /* 0 for that of its commit; a compaction's is older */

    /* A Puffin file has an entry for each of these, and nothing above but its location and size. */
    const NewVector *vectors;
    size_t vector_count;
} NewFile;

/* A file of a snapshot, or one deletion vector. */
typedef struct {
    Content content;
    const char *location;
    uint64_t row_count;
    uint64_t file_bytes;
    int64_t sequence_number; /* the data sequence number, which decides the scope of deletes */
    Slice partition;

    /* Of data. */
    uint64_t order;
    bool has_row_ids;
    int64_t first_row_id;

    /* Of deletes. */
    const char *target; /* where they are known to be for one data file; otherwise NULL */
    VectorPlace vector;
    Schema keys; /* the fields that equality deletes compare, all optional */
} LiveFile;

/* What a listing gives for the file once it is committed, but for its row ids and its keys. It
 * borrows from the file, and has its sequence number, which may be 0. */
size_t new_file_entry_count(const NewFile *file);
LiveFile new_file_entry(const NewFile *file, size_t index);

static inline bool live_file_is_vector(const LiveFile *file)
{
    return file->vector.bytes > 0;
}

LiveFile live_file_copy(const LiveFile *file, Arena *arena);

/* Whether readers apply the deletes to that data file. */
bool live_file_applies_to(const LiveFile *deletes, const LiveFile *data);

#endif
