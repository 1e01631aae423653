/* Tells an outage of the lake from a fault of some tables alone. When a call has been failing for
 * a while, its thread tries the checkpoints table, without which nothing could go on anyway. If
 * that works, the call gives up, as base/patience.h describes. */
#ifndef WALBERG_PIPELINE_SENTINEL_H
#define WALBERG_PIPELINE_SENTINEL_H

#include "base/patience.h"
#include "lake/lake.h"

typedef struct Sentinel Sentinel;

/* All that it is given must outlive it. */
MUST_CHECK bool sentinel_start(Lake *lake, const char *system_namespace, Patience *patience,
                               Sentinel **out, Error *err);

/* Takes NULL. */
void sentinel_stop(Sentinel *sentinel);

#endif
