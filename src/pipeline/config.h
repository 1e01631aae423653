/* What the user asked for. It borrows everything, and does not change while the pipeline runs. */
#ifndef WALBERG_PIPELINE_CONFIG_H
#define WALBERG_PIPELINE_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

#include "base/property.h"
#include "lake/catalog_options.h"
#include "source/selection.h"
#include "source/topics.h"

typedef enum {
    COPY_INITIAL,
    COPY_NEVER,
    COPY_ONLY,
} CopyMode;

typedef enum {
    NAME_CASE_KEEP,
    NAME_CASE_LOWER,
} NameCase;

typedef struct {
    const char *source; /* may hold a password */
    const char *name;
    const char *slot;        /* NULL for the default */
    const char *publication; /* one that a DBA made; NULL for our own */
    TopicOptions topics;
    Selection selection;
    const char *namespace_template; /* may hold {schema} and {table}, and no other braces */
    const char *table_template;
    NameCase name_case;
    const char *system_namespace;
    CatalogOptions catalog;
    const char *takeover_from; /* a pipeline whose tables we take; may be NULL */
    Properties table_properties;
    CopyMode copy;
    OnGap on_gap;
    bool once;
    int64_t commit_interval_ms;
    uint64_t memory_bytes;
    uint64_t target_file_bytes;
    uint64_t max_held_bytes; /* parked for one table that is behind */
    bool is_maintained;
    int64_t retain_snapshots_ms;
    int64_t retain_changes_ms; /* 0 for ever */
    int64_t removal_delay_ms;  /* of the files that only expired snapshots name */
    int64_t orphan_age_ms;
    const char *changes_namespace_template; /* NULL for the mirror's namespace */
    int64_t jobs;
    int64_t copy_jobs;
    const char *cache_folder;
    const char *options; /* what the lake is to keep of all this, for resync */
    TextList requests;   /* of the resync that this run stands in for */
} PipelineConfig;

#endif
