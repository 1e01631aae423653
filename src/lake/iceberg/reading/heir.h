/* The snapshot that stands in for an expired one, since only compactions lie between the two. */
#ifndef WALBERG_LAKE_ICEBERG_READING_HEIR_H
#define WALBERG_LAKE_ICEBERG_READING_HEIR_H

#include "lake/reading.h"

/* As lake_reader_find_heir. */
MUST_CHECK bool heir_find(LakeReader *base, const TableVersion *version, int64_t expired_id,
                          const TableSnapshot **out, Error *err);

#endif
