/* The one type that several values take, as in CASE and UNION. */
#ifndef WALBERG_QUERY_SQL_EXPR_COMMON_TYPE_H
#define WALBERG_QUERY_SQL_EXPR_COMMON_TYPE_H

#include "query/sql/expr/expr.h"

/* What to do about numerics of several scales. */
typedef enum {
    SCALES_WIDEN, /* hold them all in the largest, which is quick */
    SCALES_KEEP,  /* hold them as text, so that each prints as it did */
} Scales;

/* Whether there is such a type, which is text if none of them has one yet. */
bool common_type_find(const Expr *values, size_t count, SqlType *out);

/* Converts the values to `type`, in place, and holds them in one form, which it returns. */
SqlType common_form(Translator *t, Expr *values, size_t count, SqlType type, Scales scales);

/* Both of those. `construct` is for the error. */
SqlType common_type(Translator *t, Expr *values, size_t count, Scales scales,
                    const char *construct);

#endif
