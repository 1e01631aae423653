/* Commits a compaction to a table whose row side does not follow its files: a shared one, or a
 * guest. It is for the commit side. */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_ASIDE_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_ASIDE_H

#include "lake/iceberg/upkeep/compaction.h"

typedef struct {
    const Compaction *compaction;
    unsigned tries_max; /* it is concluded anew after each race that it loses */
    bool merges_manifests;
    int64_t listed_id;        /* the snapshot that the table must descend from; 0 to leave that to
                               * ledger_refresh */
    CompactionReport *report; /* is added to; may be NULL */

    /* Set by the call. It is not made if the result no longer fits, or it lost every race. */
    bool is_made;
    bool may_be_made;
} Aside;

MUST_CHECK bool aside_commit(Aside *aside, Error *err);

/* Adds a file that a compaction removes. */
void report_add_removed(CompactionReport *report, const LiveFile *file);

#endif
