/* A translated SELECT, whose results can still be converted before it is written out. */
#ifndef WALBERG_QUERY_SQL_SELECT_QUERY_H
#define WALBERG_QUERY_SQL_SELECT_QUERY_H

#include "query/sql/select/scope.h"

typedef struct {
    const char *with;     /* empty, or ends in a space */
    const char *distinct; /* the same */
    /* One may have no type yet. It keeps `prunable_in` only if a condition on it from outside may
     * prune its scan. */
    Targets targets;
    const char *rest; /* from FROM on */
    SortKeys order;   /* its own ORDER BY, or the order in which it passes on a subquery's rows */
    bool is_correlated;
} Query;

/* `select` is the body of a SelectStmt. */
Query analyze_query(Translator *t, const Tree *select);

/* The same for a wrapped statement, which may be of a kind that writes. */
Query analyze_statement(Translator *t, const Tree *statement);

/* Makes text of the results that have no type yet. */
void query_settle(Translator *t, Query *query);

/* Its columns are c0, c1 and so on. */
const char *query_text(Translator *t, const Query *query);

/* The same for FROM, where a result that has `exact_text` gives that in one more column, and so
 * does each key of the order. */
const char *query_rows(Translator *t, const Query *query);

/* A range for its results and their order, as read through `alias`. */
Range *query_range(Translator *t, const Query *query, const char *alias);

#endif
