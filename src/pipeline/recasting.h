/* Has a mirror's rows written again, for a layout under which its files would not do. */
#ifndef WALBERG_PIPELINE_RECASTING_H
#define WALBERG_PIPELINE_RECASTING_H

#include "pipeline/session.h"

typedef struct {
    const Mirror *mirror;
    const Layout *before;
    const Layout *after;
} Recasting;

/* A call of the table's row side. Fails with ERROR_DECISION if a key would change. */
MUST_CHECK bool recasting_run(const Recasting *recasting, Error *err);

#endif
