/* Copies some tables from one snapshot of the source, or else each from its own, with a thread for
 * each worker. A worker decodes and encodes what it reads, into files of its own. */
#ifndef WALBERG_PIPELINE_COPY_PASS_H
#define WALBERG_PIPELINE_COPY_PASS_H

#include "pipeline/copy.h"
#include "pipeline/session.h"

typedef struct {
    Session *session;
    const Flag *cancel;
    size_t workers_max;
    /* Takes each copy back: at once if it is whole, and else with its failure when the pass ends.
     * Called by one thread at a time. */
    void (*on_copy)(void *context, Copy *copy);
    void *context;
} CopyOrder;

/* The copies' tables must be open. One's failure spoils no other. */
void copy_pass_run(const CopyOrder *order, Copy *const *copies, size_t count);

#endif
