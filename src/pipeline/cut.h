/* Ends the open round: decides what it commits of each table, and how far the source may forget. */
#ifndef WALBERG_PIPELINE_CUT_H
#define WALBERG_PIPELINE_CUT_H

#include "pipeline/courses.h"

/* Between two transactions, after a check of the source that was told so. `position` is NULL if
 * there is no stream. The caller takes over the round. */
Round *cut_make(Courses *courses, const char *position);

#endif
