/* Iceberg's part of lake/upkeep.h. */
#ifndef WALBERG_LAKE_ICEBERG_DRIVER_UPKEEP_H
#define WALBERG_LAKE_ICEBERG_DRIVER_UPKEEP_H

#include "lake/upkeep.h"

void iceberg_tend(Table *base);
bool iceberg_upkeep_is_under_way(const Table *base);
bool iceberg_upkeep_has_result(const Table *base);
MUST_CHECK bool iceberg_seal_upkeep(Table *base, TableDelta **out, Error *err);
MUST_CHECK bool iceberg_commit_upkeep(Table *base, Error *err);
MUST_CHECK bool iceberg_compact(Table *base, const CompactionOrder *order, CompactionReport *report,
                                Error *err);

#endif
