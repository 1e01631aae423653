/* What a commit does about the table's columns and its arrangement. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_COMMIT_SHAPE_H
#define WALBERG_LAKE_ICEBERG_LEDGER_COMMIT_SHAPE_H

#include "lake/iceberg/ledger/commit.h"

/* Fills in the schema and the arrangement of the update, and the properties that go with them.
 * `out` takes the table's shape after the commit. */
MUST_CHECK bool commit_plan_shape(Commit *commit, TableShape *out, Error *err);

/* For an update that is otherwise complete: keeps what older snapshots were in the source. */
void commit_keep_source_columns(Commit *commit);

/* For a commit that was made, before the ledger's view moves on. */
void commit_note_ids(const Commit *commit);

#endif
