/* Arrays and records: making them, and taking them apart. */
#ifndef WALBERG_QUERY_SQL_EXPR_COMPOSITE_H
#define WALBERG_QUERY_SQL_EXPR_COMPOSITE_H

#include "query/sql/expr/expr.h"

/* With no `names`, the fields are f1, f2 and so on. `values` must last. */
Expr record_of(Translator *t, const Expr *values, const char *const *names, size_t count);

/* The same as ROW() makes it. */
Expr row_of(Translator *t, const Exprs *values);

/* ARRAY[...] under a cast to the array type `type`, which its elements take one by one. */
Expr analyze_array_as(Translator *t, const Tree *array, SqlType type);

Expr analyze_array(Translator *t, const Tree *array);
Expr analyze_row(Translator *t, const Tree *row);
Expr analyze_indirection(Translator *t, const Tree *node);

#endif
