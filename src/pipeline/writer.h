/* The row side of one table, and of its change log: applies its changes, and swaps copies in. For
 * one thread at a time. */
#ifndef WALBERG_PIPELINE_WRITER_H
#define WALBERG_PIPELINE_WRITER_H

#include "pipeline/copy.h"
#include "pipeline/session.h"

/* Begins the mark of a parked change that is to the parts being copied. No position does. */
#define MARK_OF_PARTS '+'

/* Set the first two, and leave the rest zeroed. */
typedef struct {
    Session *session;
    Mirror *mirror;
    const Layout *layout; /* of the changes that come */
    bool is_complete;     /* the table should have every row that a change can name */
} Writer;

void writer_close(Writer *writer);

/* Later changes are of `layout`, and in the log of `log_layout`, which is NULL if there is none. A
 * table is left alone if it has those fields already, and recast if layout_recasts. `position` is
 * as in a Recasting. */
MUST_CHECK bool writer_evolve(Writer *writer, const Layout *layout, const Layout *log_layout,
                              const char *position, RejectBuffer *rejects, Error *err);

MUST_CHECK bool writer_apply(Writer *writer, const ChangeBatch *changes, RejectBuffer *rejects,
                             Error *err);

/* Puts the copy's rows into the table, with the parked changes that it lacks. */
MUST_CHECK bool writer_swap(Writer *writer, Copy *copy, RejectBuffer *rejects, Error *err);

#endif
