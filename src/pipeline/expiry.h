/* Has the pipeline's tables let go of what is old, between two rounds. It is the committer's. A
 * failure is only logged: if it lasts, the next round meets it too, and deals with it. */
#ifndef WALBERG_PIPELINE_EXPIRY_H
#define WALBERG_PIPELINE_EXPIRY_H

#include "pipeline/session.h"

/* `current` are the tables that follow the stream. Returns whether work is still under way. */
bool expiry_tend(Session *session, const MirrorList *current);

#endif
