/* Comparisons, of any two types that have one in common. */
#ifndef WALBERG_QUERY_SQL_EXPR_COMPARE_H
#define WALBERG_QUERY_SQL_EXPR_COMPARE_H

#include "query/sql/expr/expr.h"

/* = <> < <= > >= */
bool compare_has(const char *symbol);

/* Any operator that gives a boolean. Two ROW()s compare field by field. */
Expr compare(Translator *t, const char *symbol, Expr left, Expr right);

Expr compare_distinct(Translator *t, Expr left, Expr right);

/* `value IN (items)`. */
Expr compare_in(Translator *t, Expr value, const Expr *items, size_t count);

/* `value symbol ANY (array)`, or ALL. */
Expr compare_each(Translator *t, const char *symbol, Expr value, Expr array, bool all);

/* Brings the values to one type, in place, and returns what DuckDB is to compare for each. */
const char **compare_operands(Translator *t, const char *symbol, Expr *values, size_t count);

#endif
