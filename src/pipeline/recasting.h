/* Has a mirror's rows written again, for a layout under which its files would not do. */
#ifndef WALBERG_PIPELINE_RECASTING_H
#define WALBERG_PIPELINE_RECASTING_H

#include "pipeline/session.h"

typedef struct {
    const Session *session;
    const Mirror *mirror;
    const Layout *before;
    const Layout *after;
    const char *position; /* of the change that asks for it; NULL if the options do */
    RejectBuffer *rejects;
} Recasting;

/* A call of the table's row side. A value that changes goes to the quarantine. If it is of a key,
 * or there is no position, it fails with ERROR_DECISION instead. */
MUST_CHECK bool recasting_run(const Recasting *recasting, Error *err);

#endif
