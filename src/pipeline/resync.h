/* Has tables copied again, by whichever process has the stream or else by this one. It repeats its
 * requests until the lake has their answers, so it does not matter who dies or starts meanwhile. */
#ifndef WALBERG_PIPELINE_RESYNC_H
#define WALBERG_PIPELINE_RESYNC_H

#include "base/flag.h"
#include "lake/reading.h"
#include "pipeline/config.h"

typedef struct {
    const PipelineConfig *config; /* as it was given */
    const TableName *tables;      /* by their names in the source or the lake; none for all */
    size_t table_count;
    const Store *store;
    LakeReader *reader;
    const Flag *stop;

    /* Completes `config` with the options that sync has kept in the lake. */
    bool (*recall)(void *context, const char *options, PipelineConfig *out, Error *err);
    /* Does as pipeline_run, with a store of its own. */
    bool (*run_pipeline)(void *context, const PipelineConfig *config, Error *err);
    void *context;
} Resync;

/* Returns once each table is swapped in or has failed. Being stopped before that is a failure. */
MUST_CHECK bool resync_run(const Resync *resync, Error *err);

#endif
