/* Common table expressions. */
#ifndef WALBERG_QUERY_SQL_SELECT_WITH_H
#define WALBERG_QUERY_SQL_SELECT_WITH_H

#include "query/sql/select/query.h"

struct CommonTable {
    const char *name;
    const char *alias; /* in DuckDB */
    Query results;     /* only its targets and its order */
};

/* Adds them to the present scope, and returns the clause. Takes NULL. */
const char *analyze_with(Translator *t, const Tree *clause);

/* NULL if none of that name is in reach. */
const CommonTable *with_find(const Translator *t, const char *name);

#endif
