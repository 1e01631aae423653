/* Text as a part of a statement in Postgres's dialect. */
#ifndef WALBERG_QUERY_FUNCTIONS_QUOTING_H
#define WALBERG_QUERY_FUNCTIONS_QUOTING_H

#include "base/buffer.h"
#include "query/failure.h"
#include "query/values/datum.h"

/* With quotes only where they are needed. */
void quote_identifier_append(Buffer *out, Slice name);
void quote_literal_append(Buffer *out, Slice text);

/* Postgres's format(). The values are text or NULL. */
MUST_CHECK bool format_append(Buffer *out, Slice format, const Datum *values, size_t count,
                              SqlError *err);

#endif
