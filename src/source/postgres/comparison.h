/* What it means for the lake that a table went from one version to another.
 *
 * The log does not show everything. A default for old rows, a rewrite, an attached partition and a
 * spell outside the publication all change what a SELECT returns, or hide changes, and emit
 * nothing. Comparing two versions finds them, also when they happened while we were stopped. What
 * cannot be proven harmless calls for a copy. */
#ifndef WALBERG_SOURCE_POSTGRES_COMPARISON_H
#define WALBERG_SOURCE_POSTGRES_COMPARISON_H

#include "source/postgres/table.h"

/* Zeroed is a difference that holds for any position, such as new storage. */
typedef struct {
    bool is_altered; /* its columns were touched, in ways that leave the old rows right */
    bool has_grown;  /* it has new leaves */
} Difference;

/* Returns false if rows mirrored under `before` may be wrong under `after`. The message of `cause`
 * then says why. */
MUST_CHECK bool comparison_allows(const PgTable *before, const PgTable *after, Difference *out,
                                  Error *cause);

/* For two that it does not allow: whether the log still has all changes in between, and those that
 * it describes with the columns of `before` mean what they did. */
bool comparison_keeps_history(const PgTable *before, const PgTable *after);

/* Whether values print the same in both types, given that no rewrite converted them. */
bool comparison_prints_alike(PgType a, PgType b);

/* Whether a column can have had both types, with no rewrite in between. */
bool comparison_stores_alike(PgType a, PgType b);

#endif
