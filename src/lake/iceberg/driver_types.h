/* What the format seam's objects are for Iceberg. */
#ifndef WALBERG_LAKE_ICEBERG_DRIVER_TYPES_H
#define WALBERG_LAKE_ICEBERG_DRIVER_TYPES_H

#include "lake/format.h"
#include "lake/iceberg/upkeep/tender.h"

typedef struct {
    Table base;
    TableContext context;
    TableRows *rows;
    Tender *tender;
} IcebergTable;

typedef struct {
    TableDelta base;
    RowDelta rows;
    Compaction *compaction; /* that it is the conclusion of; NULL for a round */
    bool is_made;
} IcebergDelta;

#endif
