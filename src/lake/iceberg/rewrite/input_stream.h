/* Reads the live rows of a rewrite's inputs, each with its origin in a last column. */
#ifndef WALBERG_LAKE_ICEBERG_REWRITE_INPUT_STREAM_H
#define WALBERG_LAKE_ICEBERG_REWRITE_INPUT_STREAM_H

#include "lake/iceberg/files/file_queue.h"
#include "lake/iceberg/rewrite/rewrite.h"
#include "lake/iceberg/sort/row_stream.h"
#include "lake/iceberg/sort/sort_key.h"

/* What is read of each input. It must not move. Its streams are for one thread at a time. */
typedef struct {
    Arena arena;
    const RewriteOrder *order;
    size_t field_count; /* those that were asked for, which come first */
    Schema stored;      /* with the two fields of lineage after them, if that is kept */
    Schema schema;      /* of a stream's rows: the origin is added to that */
    SortKey key;        /* which ends in the origin, so that no two rows are equal */
    RowFilter filter;
    size_t block_bytes;
    uint64_t filtered_count;
} InputForm;

/* For whole rows, as they are written. Their key starts with the partition if it is to change. */
void input_form_init(InputForm *form, const RewriteOrder *order, bool is_repartitioned);

/* For no more than it takes to tell whether an input is sorted. */
void input_form_init_keys(InputForm *form, const RewriteOrder *order);

void input_form_free(InputForm *form);

/* About what a stream of that file holds, beside what it fetches ahead from a remote store. */
size_t input_stream_bytes(const RewriteOrder *order, const LiveFile *file);

/* Reads the inputs with these numbers, which are the next in the queue. It borrows all three. */
RowStream *input_stream_queued(InputForm *form, FileQueue *queue, const size_t *inputs,
                               size_t count);

/* Reads one input, and holds about `ahead_bytes` of it ahead. */
RowStream *input_stream_alone(InputForm *form, size_t input, size_t ahead_bytes);

#endif
