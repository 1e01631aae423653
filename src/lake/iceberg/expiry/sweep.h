/* Removes orphans: old files in the table's folders for data and metadata that nothing names. Any
 * thread. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_SWEEP_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_SWEEP_H

#include "lake/iceberg/expiry/site.h"

typedef struct {
    int64_t before_ms; /* only what was written before then goes; not later than the call */
    /* The same for data files with names such as ours, which a copy may hold for any time. */
    int64_t ours_before_ms;
    bool is_dry_run;
    FileTotal removed; /* set by the call */
} Sweep;

/* Fails with ERROR_DECISION, and removes nothing, if another table has the same folder. */
MUST_CHECK bool sweep_run(const Site *site, Sweep *sweep, Error *err);

#endif
