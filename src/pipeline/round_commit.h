/* Takes a round into the lake: the quarantine and the history, the tables, and the checkpoint. */
#ifndef WALBERG_PIPELINE_ROUND_COMMIT_H
#define WALBERG_PIPELINE_ROUND_COMMIT_H

#include "pipeline/session.h"

/* For the committer. `plan` is left with the commits to the tables, also after a failure. */
MUST_CHECK bool round_commit(Session *session, Round *round, CommitPlan *plan, Error *err);

/* What the history has of the table, until its commit is noted. */
HistoryEntry round_history_entry(const Session *session, const RoundTable *table);

#endif
