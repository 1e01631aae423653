/* Expires snapshots: a notice, and then a commit. For the commit side. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_SNAPSHOTS_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_SNAPSHOTS_H

#include "lake/iceberg/expiry/cull.h"
#include "lake/iceberg/expiry/site.h"
#include "lake/iceberg/ledger/ledger.h"

/* Chooses on the table as it is now, and sets `properties` in the same commit, if there is one.
 * Adds to `*count`. */
MUST_CHECK bool snapshots_expire(Ledger *ledger, const Site *site, const CullRules *rules,
                                 Properties properties, uint64_t *count, Error *err);

#endif
