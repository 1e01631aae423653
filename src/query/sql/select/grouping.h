/* GROUP BY, and what may be named beside it. Expressions are the same if their translations are. */
#ifndef WALBERG_QUERY_SQL_SELECT_GROUPING_H
#define WALBERG_QUERY_SQL_SELECT_GROUPING_H

#include "query/sql/select/scope.h"

/* Gives the scope its groups, and returns the clause's items. Targets that it names are analyzed.
 */
const char *grouping_analyze(Translator *t, const Tree *select, Targets *targets);

/* Whether `value` is one of the scope's groups where those apply. If so, it becomes the group's. */
bool grouping_match(Translator *t, const Scope *scope, Expr *value);

/* The same for a column, which is noted as loose if nothing groups it. */
Expr grouping_use_column(Translator *t, Scope *scope, const RangeColumn *column);

/* One row of a function that returns the LIST `rows`. */
const char *grouping_use_set(Translator *t, const char *rows);

/* `from` is the FROM clause, which gains those functions that are grouped by. */
const char *grouping_join_sets(Translator *t, const char *from);

/* Once all expressions are analyzed: fails for a loose column, and returns the clauses GROUP BY and
 * HAVING. `having` is the condition, or NULL. */
const char *grouping_finish(Translator *t, const char *items, const char *having,
                            const Targets *targets);

/* GROUPING(...) */
Expr analyze_grouping_function(Translator *t, const Tree *node);

#endif
