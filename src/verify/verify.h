/* Compares a pipeline's tables with their source, while both are being written. It writes to
 * neither, and does not wait for the pipeline. */
#ifndef WALBERG_VERIFY_VERIFY_H
#define WALBERG_VERIFY_VERIFY_H

#include "lake/catalog_options.h"
#include "source/source.h"
#include "store/store.h"
#include "verify/report.h"

typedef struct {
    const char *activity;
    uint64_t rows; /* of the source, so far */
    uint64_t done; /* these two are in any measure */
    uint64_t total;
} VerifyProgress;

typedef struct {
    const char *pipeline;
    const Flag *stop;
    Store *store;
    CatalogOptions catalog;
    Patience *patience;
    const char *system_namespace;
    TextList only; /* names of tables in the source or in the lake; empty for all */
    size_t memory_bytes;
    size_t jobs;
    size_t copy_jobs;
    /* Called first, with the options that sync has left in the lake, or NULL. */
    bool (*recall)(void *context, const char *options, SourceOptions *out, Error *err);
    /* Called on the caller's thread a few times a second, and with NULL when an activity ends. */
    void (*on_progress)(void *context, const VerifyProgress *progress);
    void *context;
} VerifyConfig;

/* Succeeds once each table has a verdict, whichever that is. Free the report whatever the result.
 */
MUST_CHECK bool verify_run(const VerifyConfig *config, Report *out, Error *err);

#endif
