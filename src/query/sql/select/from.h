/* FROM and its joins. */
#ifndef WALBERG_QUERY_SQL_SELECT_FROM_H
#define WALBERG_QUERY_SQL_SELECT_FROM_H

#include "query/sql/select/query.h"

/* Adds the ranges to the present scope, and returns the clause. Takes NULL. */
const char *analyze_from(Translator *t, const Tree *items);

/* Each kind of item gives a range that is read through `alias`, and sets `*rows` to what DuckDB is
 * to read. The node's own alias is left to the caller. */
Range *from_relation(Translator *t, const Tree *relation, const char *alias, const char **rows);
Range *from_function(Translator *t, const Tree *function, const char *alias, const char **rows);

#endif
