/* Drops rows from a table that is only appended to, by choosing the inputs of a compaction. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_TRIM_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_TRIM_H

#include "lake/iceberg/expiry/site.h"
#include "lake/iceberg/upkeep/compaction.h"

/* The caller fills in either the filter, or what follows it. */
typedef struct {
    const Site *site;
    RowFilter filter;
    const char *dated_by;
    int64_t before_us;     /* rows that are dated earlier go */
    const char *signed_by; /* may be NULL; otherwise only rows that have `pipeline` there go */
    const char *pipeline;

    /* Set by trim_choose. */
    size_t date_column;
    size_t signature_column;
    uint64_t dropped_count;
    int64_t oldest_us; /* no row that stays, and that could go later, is older */
} Trim;

/* Lists the compaction's files, and chooses those with rows to drop. Any thread. The trim must last
 * until the compaction has run. */
MUST_CHECK bool trim_choose(Trim *trim, Compaction *compaction, Error *err);

/* Does it all, on the commit side of a table that is shared or a guest. */
MUST_CHECK bool trim_now(Trim *trim, const TableRows *rows, bool is_dry_run, Error *err);

#endif
