/* Turns a row's cells into a row of a batch, for the copy and the stream alike. */
#ifndef WALBERG_SOURCE_POSTGRES_ROW_H
#define WALBERG_SOURCE_POSTGRES_ROW_H

#include "source/postgres/table.h"
#include "source/postgres/tuple.h"

/* For one thread. Zeroed is closed. */
typedef struct {
    ValueContext values;
    Buffer key;
    Buffer text;
    /* The caller sets these, and may change them between rows. */
    RejectHandler *on_reject;
    void *context;
    const char *position;
} RowDecoder;

MUST_CHECK bool row_decoder_open(RowDecoder *decoder, const char *encoding_name, Error *err);
void row_decoder_close(RowDecoder *decoder);

/* Each appends a value to every column of `out`, and leaves it to the caller to end the row.
 * `cells` follows the table's schema. Both fail with ERROR_DECISION for a key value that its column
 * cannot hold, because that could merge two rows. */
MUST_CHECK bool row_decode(RowDecoder *decoder, const PgTable *table, const Cell *cells, Batch *out,
                           Error *err);

/* For a row that is gone, whose values were reported when it came. With `key_only`, those that do
 * not name it are NULL. */
MUST_CHECK bool row_decode_old(RowDecoder *decoder, const PgTable *table, const Cell *cells,
                               bool key_only, Batch *out, Error *err);

#endif
