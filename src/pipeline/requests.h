/* The pipeline's end of resync: it hears requests, has their tables copied, and answers. What it
 * has heard outlasts a session, so that a copy which keeps ending sessions is answered too. All of
 * this is for the receiver's thread. */
#ifndef WALBERG_PIPELINE_REQUESTS_H
#define WALBERG_PIPELINE_REQUESTS_H

#include "pipeline/course.h"

#define CAUSE_REQUESTED "resync asked for it"

/* Zeroed is empty. */
struct Requests {
    LIST(struct Errand *) list;
};

void requests_free(Requests *requests);

/* Once the checkpoints are open. For a run that stands in for sync, it fails with ERROR_CONFLICT if
 * sync has been started with other options since they were read. */
MUST_CHECK bool requests_begin(const Session *session, Error *err);

/* Whether a copy of the table has been asked for. Any thread, until the receiver runs. */
bool requests_concern(const Requests *requests, const Mirror *head);

/* Notes those that a check of the source has brought in. */
void requests_hear(const Session *session);

/* Has their tables copied. Call it between two transactions, and check the source before tending.
 */
void requests_take_up(Courses *courses);

/* Whether a round would bring a new answer. */
bool requests_have_news(const Courses *courses);

/* The note of the answers, or NULL, for a round that has all that the courses have. */
const char *requests_answer(Courses *courses, Arena *arena);

#endif
