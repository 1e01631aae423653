/* A file of position deletes, as a cached object. */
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

#endif
