/* Turns one insert, update or delete into rows of a change batch. */
#ifndef WALBERG_SOURCE_POSTGRES_ROW_CHANGE_H
#define WALBERG_SOURCE_POSTGRES_ROW_CHANGE_H

#include "source/postgres/routes.h"
#include "source/postgres/row.h"

typedef struct {
    RowDecoder rows;
    Cell before[FIELD_NONE + 1];
    Cell after[FIELD_NONE + 1];
} RowChanger;

/* Whether the message says which row it means, in the terms of the route's version. */
static inline bool row_change_names_row(const Route *route, const PgoutputMessage *message)
{
    return message->kind == PGOUTPUT_INSERT ||
           (route->names_rows && (message->row.before != NULL || route->version->has_key));
}

/* After a failure `out` may hold a part of a row. */
MUST_CHECK bool row_change_decode(RowChanger *changer, const Route *route,
                                  const PgoutputMessage *message, ChangeBatch *out, Error *err);

#endif
