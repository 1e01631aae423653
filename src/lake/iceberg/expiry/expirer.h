/* Runs a table's expiry beside its ingest. The calls are for the commit side, and mean what those
 * of lake/expiry.h mean. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_EXPIRER_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_EXPIRER_H

#include "lake/expiry.h"
#include "lake/iceberg/expiry/site.h"
#include "lake/iceberg/upkeep/tender.h"

typedef struct Expirer Expirer;

/* All must outlive it. Files are removed on `pool`. */
Expirer *expirer_create(const Site *site, const TableContext *context, TableSharing sharing,
                        Tender *tender, Pool *pool);

/* Stops its work. Close the tender first. */
void expirer_free(Expirer *expirer);

bool expirer_snapshots_are_due(Expirer *expirer, const ExpiryRules *rules);
MUST_CHECK bool expirer_expire_snapshots(Expirer *expirer, const ExpiryRules *rules, Error *err);

bool expirer_removal_is_due(const Expirer *expirer, const ExpiryRules *rules);
MUST_CHECK bool expirer_tend_removal(Expirer *expirer, const ExpiryRules *rules, Error *err);
bool expirer_removal_is_under_way(const Expirer *expirer);

#endif
