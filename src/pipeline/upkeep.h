/* Has the tables maintained beside the stream. The lake does the work on its own threads; here its
 * results are put in order with the rounds. With --maintenance off it does nothing. */
#ifndef WALBERG_PIPELINE_UPKEEP_H
#define WALBERG_PIPELINE_UPKEEP_H

#include "pipeline/courses.h"

/* These three are the receiver's. */

typedef struct {
    bool is_under_way;
    bool wants_round; /* even if no row changes */
} UpkeepState;

UpkeepState upkeep_state(const Courses *courses);

/* Has the results that are ready follow a round that has just been cut. */
void upkeep_seal(Encoder *encoder, Round *round);

/* Starts on what earlier sessions have left. Call it before the committer runs. */
void upkeep_begin(Session *session);

/* These two are the committer's. A failure of the first is the session's fault. */

/* For a round that has been committed. */
void upkeep_commit(Session *session, Round *round);

/* After each round, and every second or less. `current` are the tables that follow the stream. */
void upkeep_tend(Session *session, const MirrorList *current);

#endif
