/* Writes the survivors of a collapse, with their unchanged values filled in. For a report
 * that asks, it fills in those of the other changes too. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_FILL_H
#define WALBERG_LAKE_ICEBERG_ROWS_FILL_H

#include "lake/iceberg/rows/collapse.h"

/* Uses the collapse up. Beside the shares of work_bytes it takes a uint32_t a row for each column
 * that needs filling. */
MUST_CHECK bool fill_and_write(const TableContext *context, Collapse *collapse,
                               const ApplyReport *report, DataWriter *writer, Error *err);

#endif
