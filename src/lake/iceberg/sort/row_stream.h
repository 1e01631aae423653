/* Rows that are pulled a block at a time. */
#ifndef WALBERG_LAKE_ICEBERG_SORT_ROW_STREAM_H
#define WALBERG_LAKE_ICEBERG_SORT_ROW_STREAM_H

#include "row/gather.h"

/* The first member of each kind of stream. */
typedef struct RowStream {
    /* Gives no rows only at the end. They are good until the next call. */
    bool (*next)(struct RowStream *stream, RowView *out, Error *err);
    void (*free)(struct RowStream *stream);
} RowStream;

/* It owns them. */
typedef LIST(RowStream *) RowStreams;

/* Leaves the list empty. */
static inline void row_streams_free(RowStreams *streams)
{
    for (size_t i = 0; i < streams->count; i++)
        streams->items[i]->free(streams->items[i]);
    free(streams->items);
    *streams = (RowStreams){0};
}

#endif
