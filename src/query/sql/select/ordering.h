/* ORDER BY, DISTINCT and LIMIT. */
#ifndef WALBERG_QUERY_SQL_SELECT_ORDERING_H
#define WALBERG_QUERY_SQL_SELECT_ORDERING_H

#include "query/sql/select/query.h"

/* Sets the query's DISTINCT, and returns its ORDER BY clause. Its targets are analyzed. */
const char *ordering_analyze(Translator *t, const Tree *select, Query *query);

const char *ordering_limit(Translator *t, const Tree *select);

/* For the body of a SortBy node. */
bool ordering_is_descending(Translator *t, const Tree *sort);
const char *ordering_item(Translator *t, const Tree *sort, Expr value);

/* DISTINCT over these values. */
const char *ordering_distinct(Translator *t, const Exprs *values);

#endif
