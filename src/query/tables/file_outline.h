/* Looks into a data file before DuckDB does, which would read what it cannot match as NULL. */
#ifndef WALBERG_QUERY_TABLES_FILE_OUTLINE_H
#define WALBERG_QUERY_TABLES_FILE_OUTLINE_H

#include "base/cache.h"
#include "codec/parquet/outline.h"
#include "lake/scan_plan.h"

typedef struct {
    Cached cached;
    Outline root;
} FileOutline;

/* `path` is where the file is on this machine. Fails with ERROR_DECISION unless all of the columns
 * that `reads` marks can be found by their ids. Release `*out` whatever the result. */
MUST_CHECK bool file_outline_get(Cache *cache, const ScanFile *file, const char *path,
                                 TableColumns columns, const bool *reads, const FileOutline **out,
                                 Error *err);

#endif
