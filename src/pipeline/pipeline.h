/* Keeps the lake's tables equal to the source's. */
#ifndef WALBERG_PIPELINE_PIPELINE_H
#define WALBERG_PIPELINE_PIPELINE_H

#include "base/flag.h"
#include "pipeline/config.h"
#include "source/source.h"
#include "store/store.h"

SourceOptions pipeline_source_options(const PipelineConfig *config, const Store *store,
                                      const Flag *stop);

/* How long a run that is meant to end waits out any one trouble; 0 for one that is not. */
int64_t pipeline_patience_ms(const PipelineConfig *config);

/* Whether a failure is only that of work which a request to stop has cut short. If an outage was
 * the cause, it says so. */
bool pipeline_excuse_stop(const Patience *patience, Error *err);

/* Runs until `stop` is raised or, with `once` or COPY_ONLY, until the work is done. Then it commits
 * what it has. A finished COPY_ONLY sets `*copied_position`, which the caller frees. A run with
 * `requests` does not stand by for another process, but fails with ERROR_CONFLICT. */
MUST_CHECK bool pipeline_run(const PipelineConfig *config, Store *store, Patience *patience,
                             const Flag *stop, char **copied_position, Error *err);

#endif
