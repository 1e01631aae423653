/* Parameters that arrive in Postgres's binary format. */
#ifndef WALBERG_QUERY_VALUES_PARAMETER_H
#define WALBERG_QUERY_VALUES_PARAMETER_H

#include "base/buffer.h"
#include "query/failure.h"
#include "query/type.h"

/* Appends text that Postgres would read as the same value, in any time zone. A type that is not
 * built in is taken for an enum, and refused if it cannot be one. The caller checks that the text
 * is UTF-8 with no NUL. */
MUST_CHECK bool parameter_to_text(uint32_t oid, Slice binary, Buffer *out, SqlError *err);

/* The same, for a type that is known in full, such as hstore or an array of an enum. */
MUST_CHECK bool parameter_of_type_to_text(SqlType type, Slice binary, Buffer *out, SqlError *err);

#endif
