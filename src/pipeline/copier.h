/* Fills the receiver's orders for copies, beside the stream. Those that wait together share a pass.
 * Beside a pass that takes long, a second one runs with a single worker, so that a new table need
 * not wait for a large one. */
#ifndef WALBERG_PIPELINE_COPIER_H
#define WALBERG_PIPELINE_COPIER_H

#include "pipeline/copy.h"
#include "pipeline/session.h"

typedef struct Copier Copier;

MUST_CHECK bool copier_start(Session *session, Copier **out, Error *err);

/* Takes over the copies, and leaves the list empty. Each comes back, also if it fails or is void.
 */
void copier_order(Copier *copier, CopyList *copies);

/* Fills an order for an empty copy at once, on the caller's thread. */
MUST_CHECK bool copier_prepare(const Copier *copier, Copy *copy, Error *err);

/* Whether copier_take is worth a stop. The receiver is woken when a copy becomes ready. */
bool copier_has_ready(const Copier *copier);

/* Adds those that are ready to `out`. One that must not be ahead of the stream stays until
 * `position` covers it. */
void copier_take(Copier *copier, const char *position, CopyList *out);

/* Ends the copying, and removes all that was not taken. */
void copier_free(Copier *copier);

#endif
