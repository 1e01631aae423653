/* The SQL by which the server itself works out what the lake should hold of a column. */
#ifndef WALBERG_SOURCE_POSTGRES_AUDIT_EXPRESSION_H
#define WALBERG_SOURCE_POSTGRES_AUDIT_EXPRESSION_H

#include "base/arena.h"
#include "source/postgres/audit/copy_binary.h"

typedef struct {
    const char *sql;
    Wire wire;
} Expression;

/* `column` is qualified and quoted. `oid` is its type, or for a list in the lake that of its
 * elements, seen through domains. The pair of types is one that the lake can have. */
Expression expression_make(const char *column, uint32_t oid, Type lake, Arena *arena);

/* Whether the lake's type has room for the source's, so that no override is needed to explain it.
 */
bool expression_is_lossless(uint32_t oid, int32_t modifier, Type lake);

#endif
