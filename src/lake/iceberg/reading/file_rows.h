/* All rows of a Parquet file that is small, as a rule. */
#ifndef WALBERG_LAKE_ICEBERG_READING_FILE_ROWS_H
#define WALBERG_LAKE_ICEBERG_READING_FILE_ROWS_H

#include "lake/iceberg/metadata/content_file.h"
#include "store/store.h"

/* False ends the reading with that error. */
typedef bool FileRowsVisit(void *context, const Batch *rows, Error *err);

MUST_CHECK bool file_rows_read(Store *store, const LiveFile *file, const Schema *schema,
                               FileRowsVisit *visit, void *context, Error *err);

#endif
