/* Expiry on demand, as lake/expiry.h has it. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_AT_ONCE_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_AT_ONCE_H

#include "lake/expiry.h"
#include "lake/iceberg/expiry/site.h"
#include "lake/iceberg/rows/table_rows.h"

MUST_CHECK bool expire_at_once(const Site *site, const TableRows *rows, const ExpiryRules *rules,
                               bool is_dry_run, ExpiryReport *report, Error *err);

#endif
