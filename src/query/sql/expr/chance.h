/* Many translations write an argument twice, which must not draw two random numbers. So each call
 * of a volatile function gets text of its own, and an expression that repeats it binds it once. */
#ifndef WALBERG_QUERY_SQL_EXPR_CHANCE_H
#define WALBERG_QUERY_SQL_EXPR_CHANCE_H

#include "query/sql/expr/expr.h"

/* The text for such a call. It is added to the translator's `draws`. */
const char *chance_draw(Translator *t, const char *sql);

/* Binds those of the draws from `first` on that `value` repeats. */
void chance_bind(Translator *t, size_t first, Expr *value);

#endif
