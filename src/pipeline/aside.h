/* A failing table is set aside for a session: its table in the lake is closed, the source follows
 * it as any other, and its changes go to a park with a name. Each round stores a record of that
 * park in the same commit as the pipeline's position, so the two cannot part.
 *
 * The table may be out of reach when the parking begins. So the record says what was assumed of it,
 * and that is checked when it opens again. Whatever does not fit costs a copy, and never a row.
 *
 * A copy would not bring back what a change log lacks. So a table that has one gets no park, but
 * holds: the source keeps its changes, and once it works again a new session reads them anew. So
 * does any table of a source that has only a log. */
#ifndef WALBERG_PIPELINE_ASIDE_H
#define WALBERG_PIPELINE_ASIDE_H

#include "base/errand.h"
#include "pipeline/session.h"

/* For what a start does with a table that is known to fail: the others do not wait long for it. */
Errand aside_errand(void);

/* For the start, once the checkpoints are open. */
void aside_find_folder(Session *session);

/* These two give the mirror a park, or return false if it needs a copy instead. `description` is
 * the one that the source is to go on from. */

/* An empty one, for a table that has all its changes so far. `entry` may be NULL. */
bool aside_begin(const Session *session, Mirror *mirror, SourceDescription description,
                 const RollEntry *entry);

/* That of an earlier session, if it is whole and reaches the pipeline's position. */
bool aside_resume(const Session *session, Mirror *mirror, SourceDescription description,
                  const ParkRecord *record);

/* Ends the start for the mirror: marks its table as behind if that takes a commit, and closes it.
 * It keeps its park, or holds, only if it still resumes. */
void aside_close(const Session *session, Mirror *mirror);

/* Whether changes of this version can join those in the park. The first version decides. */
bool aside_takes(Mirror *mirror, const SourceTable *version);

/* Whether the parked changes make the table equal, now that it is open again. */
bool aside_fits(const Session *session, const Mirror *mirror);

#endif
