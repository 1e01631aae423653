/* Turns the rows of an event into changes. */
#ifndef WALBERG_SOURCE_MYSQL_CHANGE_H
#define WALBERG_SOURCE_MYSQL_CHANGE_H

#include "source/mysql/binlog/rows.h"
#include "source/mysql/value/row.h"

/* For one thread. Zero it, and set up `rows`. */
typedef struct {
    MyRowDecoder rows;
    LIST(Slice) cells;
} MyChangeDecoder;

void my_change_decoder_free(MyChangeDecoder *decoder);

/* The rows have no obstacle, and `binding` is of `table` and their map. It fails as my_row_decode
 * does, or with ERROR_GAP for a damaged event. Then the last row may be unfinished. */
MUST_CHECK bool my_changes_decode(MyChangeDecoder *decoder, const MyTable *table,
                                  const MyBinding *binding, const BinlogRows *rows,
                                  ChangeBatch *out, Error *err);

/* Whether the rows, which are the ancestor's, may have been carried on to its descendants. */
bool my_changes_cascade(MyChangeDecoder *decoder, const MyAncestor *ancestor,
                        const BinlogRows *rows);

#endif
