/* What the format seam's objects are for Iceberg. */
#ifndef WALBERG_LAKE_ICEBERG_DRIVER_TYPES_H
#define WALBERG_LAKE_ICEBERG_DRIVER_TYPES_H

#include "lake/format.h"
#include "lake/iceberg/expiry/expirer.h"

typedef struct {
    Table base;
    TableContext context;
    TableRows *rows;
    Tender *tender;
    Arena arena;
    Site site;
    Expirer *expirer;
} IcebergTable;

typedef struct {
    TableDelta base;
    RowDelta rows;
    Compaction *compaction; /* that it is the conclusion of; NULL for a round */
    bool is_made;
} IcebergDelta;

#endif
