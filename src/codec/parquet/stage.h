/* Gathers one leaf's rows, out of any number of batches, until they make a page. A `column` here is
 * that of the path's field. */
#ifndef WALBERG_CODEC_PARQUET_STAGE_H
#define WALBERG_CODEC_PARQUET_STAGE_H

#include "codec/parquet/leaf_path.h"

/* The rows `numbers[first..first + count)`, or without `numbers` those from `first` on. */
typedef struct {
    const uint32_t *numbers;
    size_t first;
    size_t count;
} RowRun;

/* Zeroed is empty. */
typedef struct {
    size_t row_count;
    size_t level_count; /* one for each row, or for each element of a list that has any */
    size_t value_count; /* of those that are present */
    Buffer values;      /* as a Column holds them, but strings each after its length */
    Buffer repetitions; /* within a list: a uint16_t for each level */
    Buffer
        definitions; /* likewise; a field that is a primitive leaves it empty until a NULL comes */
} Stage;

static inline size_t row_run_at(RowRun rows, size_t index)
{
    return rows.numbers ? rows.numbers[rows.first + index] : rows.first + index;
}

/* At least the bytes that these rows add to a stage. */
size_t stage_cost(const LeafPath *path, const Column *column, RowRun rows);

/* How many of the first rows cost no more than `room`. */
size_t stage_fit(const LeafPath *path, const Column *column, RowRun rows, size_t room);

/* What the rows that it holds cost. */
size_t stage_size(const Stage *stage);

void stage_append(Stage *stage, const LeafPath *path, const Column *column, RowRun rows);

/* Appends the levels as they start a version 1 page. */
void stage_encode_levels(const Stage *stage, const LeafPath *path, Buffer *out);

/* Keeps the memory. */
void stage_clear(Stage *stage);
void stage_free(Stage *stage);

#endif
