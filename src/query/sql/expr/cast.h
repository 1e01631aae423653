/* Conversions between types, and Postgres's rules for choosing them. */
#ifndef WALBERG_QUERY_SQL_EXPR_CAST_H
#define WALBERG_QUERY_SQL_EXPR_CAST_H

#include "query/sql/expr/expr.h"

/* Whether Postgres converts that way unasked. */
bool cast_is_implicit(SqlType from, SqlType to);

/* Whether the type wins among those of its category. */
bool cast_prefers(SqlType type);

/* Converts to the type of `to`, whatever its modifier. A numeric is held as it suits the value. */
Expr cast_convert(Translator *t, Expr value, SqlType to);

/* The same, and then holds it in just the form of `to`, which must have room for it. */
Expr cast_hold(Translator *t, Expr value, SqlType to);

/* As CAST does: it also rounds or cuts to the modifier. */
Expr cast_explicit(Translator *t, Expr value, SqlType to);

/* A value of no type yet becomes text. */
Expr cast_settle(Translator *t, Expr value);

/* A scan's column, as the type that the client sees. */
Expr cast_stored(Translator *t, const char *sql, Type stored, SqlType to);

#endif
