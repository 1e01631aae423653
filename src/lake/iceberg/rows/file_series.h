/* Writes rows, in the order given, into one file after another: each of one partition and of about
 * the target size. Their keys go to one index run. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_FILE_SERIES_H
#define WALBERG_LAKE_ICEBERG_ROWS_FILE_SERIES_H

#include "lake/iceberg/index/run_builder.h"
#include "lake/iceberg/rows/row_shape.h"
#include "row/gather.h"

/* Set the first five and leave the rest zeroed. It must not move once it has rows. */
typedef struct {
    const TableContext *context;
    const RowShape *shape;
    /* The shape's file_schema, perhaps with more fields after those, which commits do not hear of.
     * Batches may have yet more columns, which are not written. */
    const Schema *schema;
    ParquetOptions parquet;
    RunBuilder *builder; /* its own; with NULL the rows are not indexed */

    /* These two may be changed between calls. */
    uint64_t order; /* that a file is said to have when it ends */
    uint64_t
        rows_left_most; /* in this partition, or 0; the last few then get no file of their own */

    Buffer partition;
    FileWriter current;
    uint64_t current_rows; /* 0 while no file is open */
    DataFileList files;
    Run *run;
} FileSeries;

/* Says which partition the next rows are of. At the start that is the empty one. */
MUST_CHECK bool file_series_enter(FileSeries *series, Slice partition, Error *err);

MUST_CHECK bool file_series_append(FileSeries *series, RowView view, Error *err);

/* The batch goes into one file, which may so pass the target size by that much. */
MUST_CHECK bool file_series_append_all(FileSeries *series, const Batch *batch, Error *err);

/* For rows in which those of a partition stand together. It enters each partition. */
MUST_CHECK bool file_series_append_grouped(FileSeries *series, RowView view, Error *err);

MUST_CHECK bool file_series_end_file(FileSeries *series, Error *err);

/* Ends the file and makes the run. It then holds no descriptor and little memory. */
MUST_CHECK bool file_series_finish(FileSeries *series, Error *err);

/* Moves a finished series' files to the end of `files`. Returns their run, if there is one. */
Run *file_series_hand_over(FileSeries *series, DataFileList *files);

/* Removes what was not handed over. */
void file_series_free(FileSeries *series);

#endif
