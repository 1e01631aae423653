/* ORDER BY, DISTINCT and LIMIT. */
#ifndef WALBERG_QUERY_SQL_SELECT_ORDERING_H
#define WALBERG_QUERY_SQL_SELECT_ORDERING_H

#include "query/sql/select/query.h"

/* Sets the query's DISTINCT and its order. Its targets are analyzed. */
void ordering_analyze(Translator *t, const Tree *select, Query *query);

/* Postgres reads a sorted subquery in its order, and array_agg, DISTINCT ON and their like show
 * that. DuckDB does not, so it must be given the keys: those of the first such range in FROM. */
SortKeys ordering_of_input(const Scope *scope);

/* Adds what the query keeps of its input's order, and returns its ORDER BY clause. */
const char *ordering_finish(Translator *t, const Tree *select, bool is_grouped, Query *query);

/* It is empty, or starts with a space. */
const char *ordering_clause(Translator *t, const SortKeys *keys);

const char *ordering_limit(Translator *t, const Tree *select);

/* For the body of a SortBy node. */
bool ordering_is_descending(Translator *t, const Tree *sort);
const char *ordering_item(Translator *t, const Tree *sort, Expr value);

/* DISTINCT over these values. */
const char *ordering_distinct(Translator *t, const Exprs *values);

#endif
