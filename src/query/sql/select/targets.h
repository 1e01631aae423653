/* The list of a SELECT's results. */
#ifndef WALBERG_QUERY_SQL_SELECT_TARGETS_H
#define WALBERG_QUERY_SQL_SELECT_TARGETS_H

#include "query/sql/select/scope.h"

/* Names them and expands the stars. GROUP BY comes between this and their analysis. */
Targets targets_list(Translator *t, const Tree *nodes);

/* Whether it is `*`, `t.*` or `(record).*`. */
bool target_is_star(const Tree *node);

/* Does nothing the second time. */
void target_analyze(Translator *t, Target *target);

/* The one that an item of `clause` names by its number or its name, or repeats; or NULL. In GROUP
 * BY a column of FROM comes before a result of the same name. */
Target *targets_find(Translator *t, Targets *targets, const Tree *node, const char *clause);

/* What Postgres calls the result of an expression with no AS. */
const char *target_name(Translator *t, const Tree *node);

/* The keyword of an SQLValueFunction node, as in current_date. */
const char *target_keyword(Translator *t, const Tree *function);

#endif
