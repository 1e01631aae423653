/* Writes rows into files of the target size, and one index run for them all. Where the shape has a
 * partitioning, each file is of one partition, and rows may wait in the cache until the finish. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_DATA_WRITER_H
#define WALBERG_LAKE_ICEBERG_ROWS_DATA_WRITER_H

#include "lake/iceberg/index/run_builder.h"
#include "lake/iceberg/rows/row_shape.h"

typedef struct DataWriter DataWriter;

/* Takes `builder` over. With NULL the rows are not indexed. `shape` must outlive the writer. */
DataWriter *data_writer_create(const TableContext *context, const RowShape *shape,
                               RunBuilder *builder);

const RowShape *data_writer_shape(const DataWriter *writer);

MUST_CHECK bool data_writer_append(DataWriter *writer, const Batch *batch, const uint32_t *rows,
                                   size_t count, Error *err);

/* With no partitioning the batch goes into one file, which may so pass the target size. */
MUST_CHECK bool data_writer_append_all(DataWriter *writer, const Batch *batch, Error *err);

/* A finished writer holds no descriptor and little memory. */
MUST_CHECK bool data_writer_finish(DataWriter *writer, Error *err);

/* Moves a finished writer's files to the end of `files`. Returns their run, if there is one. */
Run *data_writer_hand_over(DataWriter *writer, DataFileList *files);

/* Removes what was not handed over. */
void data_writer_free(DataWriter *writer);

#endif
