/* Drops a table's old rows beside its ingest, through its tender. For the commit side. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_TRIMMER_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_TRIMMER_H

#include "lake/expiry.h"
#include "lake/iceberg/expiry/site.h"
#include "lake/iceberg/upkeep/tender.h"

typedef struct Trimmer Trimmer;

Trimmer *trimmer_create(const Site *site, const TableContext *context, TableSharing sharing,
                        Tender *tender);

/* Close the tender first. */
void trimmer_free(Trimmer *trimmer);

bool trimmer_is_due(const Trimmer *trimmer, const ExpiryRules *rules);
MUST_CHECK bool trimmer_tend(Trimmer *trimmer, const ExpiryRules *rules, Error *err);

/* Its result is the tender's, which tells when that is committed. */
bool trimmer_is_under_way(const Trimmer *trimmer);

#endif
