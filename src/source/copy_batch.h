/* Gathers the rows of a chunk, and hands them to a sink in batches of its size. */
#ifndef WALBERG_SOURCE_COPY_BATCH_H
#define WALBERG_SOURCE_COPY_BATCH_H

#include "source/source.h"

enum {
    COPY_CELL_OVERHEAD_BYTES = 16 /* for a value's length and state, and the room of a NULL */
};

/* The caller sets the sink, and makes and frees the rows. */
typedef struct {
    const CopySink *sink;
    Batch rows;
    size_t held_bytes;
} CopyBatch;

MUST_CHECK static inline bool copy_batch_flush(CopyBatch *batch, Error *err)
{
    const CopySink *sink = batch->sink;
    bool ok = batch->rows.count == 0 || sink->on_rows(sink->context, &batch->rows, err);

    batch_clear(&batch->rows);
    batch->held_bytes = 0;
    return ok;
}

/* `size` is that of the row as the server sent it. */
MUST_CHECK static inline bool copy_batch_end_row(CopyBatch *batch, size_t size, Error *err)
{
    batch_end_row(&batch->rows);
    batch->held_bytes += size + batch->rows.column_count * COPY_CELL_OVERHEAD_BYTES;
    return batch->held_bytes < batch->sink->batch_bytes || copy_batch_flush(batch, err);
}

#endif
