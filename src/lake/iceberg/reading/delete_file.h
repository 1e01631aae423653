/* A file of position deletes, or one deletion vector, as a cached object. */
#ifndef WALBERG_LAKE_ICEBERG_READING_DELETE_FILE_H
#define WALBERG_LAKE_ICEBERG_READING_DELETE_FILE_H

#include <roaring/roaring.h>

#include "lake/iceberg/reading/manifests.h"

typedef struct {
    const char *location;
    uint64_t location_hash;
    roaring_bitmap_t *rows;
} DeleteTarget;

/* A data file is among the targets once for each run of rows that name it. */
typedef struct {
    Cached cached;
    LIST(DeleteTarget) targets;
} DeleteFile;

/* Release `*out` whatever the result. */
MUST_CHECK bool delete_file_read(Store *store, const LiveFile *file, const DeleteFile **out,
                                 Error *err);

/* Takes `rows` over. */
const DeleteFile *delete_file_of_vector(const LiveFile *vector, roaring_bitmap_t *rows);

/* Fails with ERROR_DECISION for deletes of any kind in a format that we cannot read. */
MUST_CHECK bool delete_file_check_format(const FileEntry *entry, Error *err);

/* Readies a bitmap for the cache, and gives the memory that it takes there. */
size_t bitmap_settle(roaring_bitmap_t *rows);

#endif
