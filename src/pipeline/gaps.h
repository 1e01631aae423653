/* Gaps: changes that the lake lacks, and that the log cannot give. Only a copy mends one.
 *
 * A gap in one table has it copied, like any other cause. A gap in the log makes the pipeline start
 * over, in steps of which none lets a table go on across it:
 *
 *   1. one commit to the checkpoints begins a new era, and gives up the pipeline's position;
 *   2. the tables are marked as behind;
 *   3. the source makes anew what it has lost, and the stream begins at the present.
 *
 * Rows are committed with their era, and only those of the last one are ever built on. Positions
 * could not tell that: after a restore of the source, the old ones may be the higher. */
#ifndef WALBERG_PIPELINE_GAPS_H
#define WALBERG_PIPELINE_GAPS_H

#include "pipeline/session.h"

/* Fails with ERROR_GAP if an open table has rows from another source, unless the pipeline has since
 * started over with this one. Any thread. */
MUST_CHECK bool gaps_check_origin(const Session *session, const Mirror *mirror, Error *err);

/* Fails with ERROR_GAP if the table was rolled back. `entry` may be NULL. */
MUST_CHECK bool gaps_check_history(const Session *session, const Mirror *mirror,
                                   const RollEntry *entry, Error *err);

/* Whether a gap in the table is answered with a copy, rather than a stop. */
bool gaps_may_copy(const Session *session, const Mirror *mirror);

/* For one that is. `what` is to be copied. */
void gaps_warn(const Error *gap, const char *what);

/* Step 1. No mirror may resume. */
MUST_CHECK bool gaps_begin_era(Session *session, const Roll *roll, const char *cause, Error *err);

/* Step 2, for a table that needs it. A kill can have left that to a later start. */
MUST_CHECK bool gaps_mark(const Session *session, Mirror *mirror, const char *cause, Error *err);

#endif
