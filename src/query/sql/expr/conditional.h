/* Expressions that give one of several values. */
#ifndef WALBERG_QUERY_SQL_EXPR_CONDITIONAL_H
#define WALBERG_QUERY_SQL_EXPR_CONDITIONAL_H

#include "query/sql/expr/expr.h"

Expr analyze_case(Translator *t, const Tree *node);
Expr analyze_coalesce(Translator *t, const Tree *node);
Expr analyze_extreme(Translator *t, const Tree *node); /* GREATEST and LEAST */
Expr conditional_nullif(Translator *t, Expr value, Expr other);

#endif
