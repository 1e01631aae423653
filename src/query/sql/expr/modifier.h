/* What a cast does about a length, a precision or an interval's fields. */
#ifndef WALBERG_QUERY_SQL_EXPR_MODIFIER_H
#define WALBERG_QUERY_SQL_EXPR_MODIFIER_H

#include "query/sql/expr/expr.h"

/* The type of `interval '3' month` says what its number counts. */
Expr modifier_complete_literal(Translator *t, Expr value, SqlType to);

/* Rounds, cuts or pads a value that already has the type. */
Expr modifier_apply(Translator *t, Expr value, int32_t modifier);

#endif
