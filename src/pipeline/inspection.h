/* A commit shows what others have done to a table. Those that take no commit for a while are looked
 * at here instead. That only reads, but a snapshot that it finds may call for a new checkpoint. */
#ifndef WALBERG_PIPELINE_INSPECTION_H
#define WALBERG_PIPELINE_INSPECTION_H

#include "pipeline/session.h"

/* Looks at some of the tables that are due. For the committer, between rounds. A failure is the
 * session's fault. */
void inspection_run(Session *session, Mirror *const *mirrors, size_t count);

#endif
