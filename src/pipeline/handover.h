/* The hand-over: tables that --copy only has made go on from a source that has only a log.
 *
 * Such a table stays as it was copied until it is met, and is in no checkpoint. So the copy lists
 * its tables with the checkpoints. A start takes off that list those that have gone on, and those
 * that it leaves out, before its position can move. A table that is still listed has thus missed
 * nothing, whenever its first change comes. */
#ifndef WALBERG_PIPELINE_HANDOVER_H
#define WALBERG_PIPELINE_HANDOVER_H

#include "pipeline/session.h"

/* For --copy only, before it reads any row: lists the session's tables. */
MUST_CHECK bool handover_offer(Session *session, Error *err);

/* For such a source, at the start: sets the session's `awaited` and `copies`. It changes nothing.
 */
MUST_CHECK bool handover_recall(Session *session, Error *err);

/* Then stores what is left of the list. */
MUST_CHECK bool handover_store(Session *session, Error *err);

#endif
