/* Text as Postgres reads it, with DateStyle MDY. An error has Postgres's words and SQLSTATE. */
#ifndef WALBERG_QUERY_VALUES_INPUT_H
#define WALBERG_QUERY_VALUES_INPUT_H

#include "base/arena.h"
#include "base/buffer.h"
#include "query/type.h"
#include "query/values/datum.h"
#include "query/values/style.h"

/* For the forms from FORM_BOOL to FORM_INTERVAL, except FORM_NUMERIC. */
MUST_CHECK bool value_read(Form form, Slice text, const Conventions *style, Datum *out,
                           SqlError *err);

/* Appends the bytes. */
MUST_CHECK bool value_read_bytea(Slice text, Buffer *out, SqlError *err);

/* For a type of FORM_TEXT: checks the text, and appends it as Postgres would print it in UTC. JSON,
 * XML and types that are not built in are appended as they are. */
MUST_CHECK bool value_normalise(uint32_t oid, Slice text, const Conventions *style, Buffer *out,
                                SqlError *err);

/* Splits {a,"b c",NULL} into a list of texts, which borrow from `text` and `arena`. It refuses
 * several dimensions, and a first subscript other than 1. `oid` is the elements'. */
MUST_CHECK bool value_read_array(Slice text, uint32_t oid, Arena *arena, Datum *out, SqlError *err);

/* Appends bytes that sort as an inet or a cidr does. */
MUST_CHECK bool value_inet_key(Slice text, Buffer *out, SqlError *err);

#endif
