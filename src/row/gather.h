/* Copies chosen rows between batches of the same types, a column at a time. */
#ifndef WALBERG_ROW_GATHER_H
#define WALBERG_ROW_GATHER_H

#include "row/batch.h"

/* Some rows of a batch, in any order. It borrows both. */
typedef struct {
    const Batch *batch;
    const uint32_t *rows; /* NULL for those from `first` on */
    size_t first;         /* counts in `rows`, if there are any */
    size_t count;
} RowView;

/* A row of any batch, whose columns these are. */
typedef struct {
    const Column *columns;
    size_t row;
} RowPick;

static inline RowView row_view_all(const Batch *batch)
{
    return (RowView){.batch = batch, .count = batch->count};
}

static inline size_t row_view_at(RowView view, size_t index)
{
    return view.rows != NULL ? view.rows[view.first + index] : view.first + index;
}

/* Cuts the first `count` rows off the view, and returns them. */
static inline RowView row_view_take(RowView *view, size_t count)
{
    RowView head = {view->batch, view->rows, view->first, count};

    view->first += count;
    view->count -= count;
    return head;
}

/* What the rows would add to batch_size. */
size_t row_view_size(RowView view);

/* The same for some thousands of rows at most, of no more than `bytes_max` unless it is one row. */
RowView row_view_take_block(RowView *view, size_t bytes_max);

void gather_view(Batch *out, RowView view);
void gather_picks(Batch *out, const RowPick *picks, size_t count);

#endif
