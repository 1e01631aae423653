/* Takes a snapshot's manifests on to the next. Those that lose a file, are merged, or are of a spec
 * that has lost a column are rewritten. The others stay as they are. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_CARRY_OVER_H
#define WALBERG_LAKE_ICEBERG_LEDGER_CARRY_OVER_H

#include "lake/iceberg/ledger/ledger.h"
#include "lake/iceberg/ledger/live_files.h"
#include "lake/iceberg/ledger/manifest_batch.h"
#include "lake/iceberg/ledger/merge_policy.h"
#include "lake/iceberg/metadata/summary.h"

typedef struct {
    const FileChange *change;
    Merging merging;
    ManifestBatch *batch; /* it has the new files already */
    Cache *cache;         /* as in a ManifestSource */

    /* These are added to. */
    ChangeTally *tally;
    FilesDigest *removed;
    ManifestList *untouched;

    bool has_rewritten; /* set by the call */
} CarryOver;

/* Fails as live_files.h says, and with ERROR_CONFLICT if a file to remove is not live. */
MUST_CHECK bool carry_over(CarryOver *job, const ManifestList *base_list, Error *err);

#endif
