/* Values as Postgres sends them. None of these takes a NULL, except inside a list or a record. */
#ifndef WALBERG_QUERY_VALUES_OUTPUT_H
#define WALBERG_QUERY_VALUES_OUTPUT_H

#include "base/buffer.h"
#include "query/failure.h"
#include "query/type.h"
#include "query/values/datum.h"
#include "query/values/style.h"

/* The value's kind decides how it is printed. `oid`, which for a list is its elements', only tells
 * apart types that are held alike, and may be 0. */
void value_append_text(Buffer *out, const Datum *value, uint32_t oid, const Conventions *style);

/* The same, for a value whose records have known fields. */
void value_append_typed(Buffer *out, const Datum *value, const SqlType *type,
                        const Conventions *style);

MUST_CHECK bool value_append_binary(Buffer *out, const Datum *value, const SqlType *type,
                                    const Conventions *style, SqlError *err);

#endif
