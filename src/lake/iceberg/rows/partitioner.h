/* Takes rows in any order, and hands them to a series so that a partition's come together. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_PARTITIONER_H
#define WALBERG_LAKE_ICEBERG_ROWS_PARTITIONER_H

#include "lake/iceberg/rows/file_series.h"

typedef struct Partitioner Partitioner;

/* The series must outlive it. */
Partitioner *partitioner_create(FileSeries *series, size_t memory_bytes);

MUST_CHECK bool partitioner_add(Partitioner *partitioner, RowView view, Error *err);

/* Hands on all the rows that it holds. */
MUST_CHECK bool partitioner_flush(Partitioner *partitioner, Error *err);

/* Takes NULL. */
void partitioner_free(Partitioner *partitioner);

#endif
