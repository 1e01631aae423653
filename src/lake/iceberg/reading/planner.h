/* From a snapshot to the data files that a scan must read. */
#ifndef WALBERG_LAKE_ICEBERG_READING_PLANNER_H
#define WALBERG_LAKE_ICEBERG_READING_PLANNER_H

#include "lake/reading.h"

/* As lake_reader_plan. */
MUST_CHECK bool planner_plan(LakeReader *base, const TableVersion *version,
                             const TableSnapshot *snapshot, ColumnTests tests, ScanPlan *out,
                             Error *err);

#endif
