/* Tells which tables a failure of several commits is due to. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_CULPRITS_H
#define WALBERG_LAKE_ICEBERG_LEDGER_CULPRITS_H

#include "lake/iceberg/ledger/commit.h"

/* As pool_for_each over the commits, each on an errand of its own. Once a commit has met a lasting
 * error, its later steps do not wait for the store or the catalog. */
MUST_CHECK bool culprits_watch(Commit *commits, size_t count, PoolTask *step, Error *err);

/* For commits whose request failed with `err`. Unless a culprit is known, it marks those whose
 * tables refuse a commit of their own while another table takes one, and names the first in `err`.
 */
void culprits_find(Commit *commits, size_t count, Error *err);

#endif
