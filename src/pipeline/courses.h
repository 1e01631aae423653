/* Takes all tables along their courses. For the receiver. */
#ifndef WALBERG_PIPELINE_COURSES_H
#define WALBERG_PIPELINE_COURSES_H

#include "pipeline/course.h"

/* All that it is given must outlive it, but for the copier's threads. */
Courses *courses_create(Session *session, Intake *intake, Encoder *encoder, Copier *copier);
void courses_free(Courses *courses);

ChangeSink courses_sink(Courses *courses);

/* The calls below are for between two transactions. `position` is NULL if there is no stream. */

/* Takes the copies that are ready. If it returns true, check the source before tending. */
bool courses_collect(Courses *courses, const char *position);

/* Swaps in what was collected, orders copies, and tries again what has failed. */
void courses_tend(Courses *courses, const char *position);

/* Gives up the parks that are past the limit. For within a transaction, where nothing is tended. */
void courses_limit_parks(Courses *courses);

/* Whether each table follows, is over, or is in a trouble that a run that is meant to end leaves
 * alone. */
bool courses_are_at_rest(const Courses *courses);

/* Fails with the gravest of those troubles. */
MUST_CHECK bool courses_check_untroubled(const Courses *courses, Error *err);

/* These are for any time. */
bool courses_are_copying(const Courses *courses);
bool courses_are_waiting(const Courses *courses); /* for the source, or for a moment to pass */
bool courses_have_ready(const Courses *courses);  /* copies to collect */
bool courses_have_copy(const Courses *courses);   /* swapped into the open round */

/* Whether the wait is over for which the last round skipped its checkpoint. */
bool courses_owe_checkpoint(const Courses *courses, int64_t now_ms);

#endif
