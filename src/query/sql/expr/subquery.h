#ifndef WALBERG_QUERY_SQL_EXPR_SUBQUERY_H
#define WALBERG_QUERY_SQL_EXPR_SUBQUERY_H

#include "query/sql/expr/expr.h"

/* Of a SubLink: a SELECT within an expression. */
Expr analyze_subquery(Translator *t, const Tree *link);

#endif
