/* The lake as maintain opens it: as a guest of its tables, with threads and memory for one
 * compaction at a time. */
#ifndef WALBERG_MAINTAIN_WORKSHOP_H
#define WALBERG_MAINTAIN_WORKSHOP_H

#include "lake/lake.h"
#include "pipeline/config.h"

/* A younger file that nothing names may be about to be committed. Spark refuses less too. */
#define SAFE_ORPHAN_AGE_MS (INT64_C(24) * 60 * 60 * 1000)

/* Zeroed is closed. */
typedef struct {
    const PipelineConfig *config;
    const Flag *stop;
    bool is_remote;
    Pool *background;
    Pool *helpers;
    Lake *lake;
} Workshop;

/* Changes nothing in the lake. Close it even after a failure. */
MUST_CHECK bool workshop_open(Workshop *workshop, const PipelineConfig *config, Store *store,
                              Patience *patience, Error *err);
void workshop_close(Workshop *workshop);

#endif
