/* The rows of a data file, as any reader of the lake would see them. */
#ifndef WALBERG_VERIFY_LAKE_FILE_H
#define WALBERG_VERIFY_LAKE_FILE_H

#include "lake/scan_plan.h"
#include "row/batch.h"
#include "store/store.h"

typedef struct {
    /* `is_deleted` has a flag for each row. */
    bool (*on_rows)(void *context, const Batch *rows, const bool *is_deleted, Error *err);
    void *context;
} FileVisitor;

/* Row groups that fit in `ahead_bytes` are fetched with one request. ERROR_RETRY if the file is
 * gone, as it is once another engine has compacted and expired. */
MUST_CHECK bool lake_file_read(Store *store, const ScanFile *file, const Schema *schema,
                               size_t ahead_bytes, FileVisitor visitor, Error *err);

#endif
