/* Orders what a table needs from the copier, and takes it in when it comes. For the receiver. */
#ifndef WALBERG_PIPELINE_ORDER_H
#define WALBERG_PIPELINE_ORDER_H

#include "pipeline/course.h"

/* For a table whose changes are being parked. It may have to wait, or be set back instead. */
void order_place(Courses *courses, Course *course);

/* Whether a table that has been renamed has yet to pass its field ids on. An heir to its name in
 * the lake needs none. */
bool order_needs_as_model(const Courses *courses, const Course *course);

/* For news that the table starts empty: makes or clears it at once, though only a later round shows
 * that. A failure is the session's fault. */
void order_restart(Courses *courses, Course *course);

/* Takes over a copy that the copier has given back, right after a check of the source. */
void order_receive(Courses *courses, Copy *copy, const ChangeSink *sink);

#endif
