/* Rows, held as a Column for each field of a schema. */
#ifndef WALBERG_ROW_BATCH_H
#define WALBERG_ROW_BATCH_H

#include "row/column.h"
#include "row/schema.h"

/* To add a row, append one value to every column and call batch_end_row. */
typedef struct {
    Column *columns;
    size_t column_count;
    size_t count;
} Batch;

void batch_init(Batch *batch, const Schema *schema);

/* Takes a zeroed batch too. */
void batch_free(Batch *batch);

/* Removes the rows and keeps the memory. */
void batch_clear(Batch *batch);

/* The same, but a column of more than `bytes_max` gives up its memory. */
void batch_clear_and_trim(Batch *batch, size_t bytes_max);

/* The bytes in use. It takes time for each column. */
size_t batch_size(const Batch *batch);

/* `from` is another batch of the same types. */
void batch_append_from(Batch *batch, const Batch *from, size_t row);

static inline void batch_end_row(Batch *batch)
{
    batch->count++;
}

#endif
