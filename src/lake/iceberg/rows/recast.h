#ifndef WALBERG_LAKE_ICEBERG_ROWS_RECAST_H
#define WALBERG_LAKE_ICEBERG_ROWS_RECAST_H

#include "lake/iceberg/rows/table_rows.h"

/* As table_recast. */
MUST_CHECK bool recast_rows(TableRows *rows, const Recast *recast, Error *err);

#endif
