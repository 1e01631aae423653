/* The tables that a run of maintain has in its charge: those that the pipeline owns, and those of
 * walberg's own that it has written to. Finding them changes nothing. */
#ifndef WALBERG_MAINTAIN_CHARGES_H
#define WALBERG_MAINTAIN_CHARGES_H

#include "lake/expiry.h"
#include "lake/reading.h"
#include "pipeline/config.h"

typedef struct {
    TableName name;
    const char *label; /* namespace.table */
    bool is_read;      /* or else it has failed already, and may not even be ours */
    bool is_log;

    CompactionReport compaction;
    ExpiryReport expiry;
    bool is_finished;
    const char *failure; /* the first; NULL for none */
} Charge;

/* Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(Charge) list;    /* in the order of their names */
    bool has_checkpoints; /* as in the search */
} Charges;

typedef struct {
    const PipelineConfig *config; /* sync's own */
    bool has_checkpoints;         /* the pipeline has written to that table */
    Store *store;
    LakeReader *reader;
    const TableName *wanted; /* by their names in the source or the lake; none for all */
    size_t wanted_count;
} ChargeSearch;

/* Fails with ERROR_USAGE if there are none, or a wanted one is not the pipeline's. One that may be
 * the pipeline's and cannot be read is added as failed. Free `out` whatever the result. */
MUST_CHECK bool charges_find(const ChargeSearch *search, Charges *out, Error *err);

/* NULL if it is not among them. */
Charge *charges_lookup(const Charges *charges, TableName name);

/* Logs the failure, and notes it. */
void charges_blame(Charges *charges, Charge *charge, Error *err);

void charges_free(Charges *charges);

#endif
