/* Finds the bounds by which a scan's files can be left out.
 *
 * Only comparisons with constants count, and those are never true of NULL. So it is safe to leave
 * out rows also under an outer join: the NULLs that take their place fail the same comparison. */
#ifndef WALBERG_QUERY_SQL_SELECT_PRUNING_H
#define WALBERG_QUERY_SQL_SELECT_PRUNING_H

#include "query/sql/expr/expr.h"

/* Whether the column's stored values compare as the client's do. */
bool pruning_suits(const RelationColumn *column);

/* Adds to `facts` that `column` is at least, at most or one of `values`, if they are constants of a
 * type that allows it. They have the type in which the comparison is made. */
void pruning_note(Translator *t, Facts *facts, Expr column, BoundKind kind, const Expr *values,
                  size_t count);

/* The present scope keeps only the rows for which `condition` is true. */
void pruning_apply(Translator *t, Expr condition);

#endif
