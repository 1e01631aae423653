/* Commits rounds, in order, on a thread of its own:
 *
 *   quarantine and history -> logs that have a mirror -> tables -> checkpoint -> acknowledge
 *
 * The tables of one step go side by side. Where the lake is atomic, all but the last are one. A
 * crash between any two steps replays the round, and each table's position lets it skip what it
 * has. Acknowledging any earlier would lose rows. Between rounds it looks at the tables that have
 * been idle. */
#ifndef WALBERG_PIPELINE_COMMITTER_H
#define WALBERG_PIPELINE_COMMITTER_H

#include "pipeline/round.h"
#include "pipeline/session.h"

typedef struct Committer Committer;

Committer *committer_start(Session *session);

/* Takes over a round whose jobs have all been given to the encoder. */
void committer_submit(Committer *committer, Round *round);

/* The rounds not yet committed. The receiver is woken as each is. */
size_t committer_backlog(const Committer *committer);

/* Waits until those are committed, or after a fault dropped, and releases the committer. */
void committer_finish(Committer *committer);

#endif
