#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_THOROUGH_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_THOROUGH_H

#include "lake/iceberg/rows/table_rows.h"
#include "lake/upkeep.h"

/* As table_compact. */
MUST_CHECK bool thorough_compact(const TableRows *rows, const CompactionOrder *order,
                                 CompactionReport *report, Error *err);

#endif
