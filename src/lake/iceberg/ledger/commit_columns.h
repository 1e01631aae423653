/* What a commit does about the table's columns. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_COMMIT_COLUMNS_H
#define WALBERG_LAKE_ICEBERG_LEDGER_COMMIT_COLUMNS_H

#include "lake/iceberg/ledger/commit.h"

/* Fills in the schema of the update and of the draft, and gives the properties that go with it. */
MUST_CHECK bool commit_plan_columns(Commit *commit, Properties *out, Error *err);

/* For an update that is otherwise complete: keeps what older snapshots were in the source. */
void commit_keep_source_columns(Commit *commit);

/* For a commit that was made, before the ledger's view moves on. */
void commit_note_ids(const Commit *commit);

#endif
