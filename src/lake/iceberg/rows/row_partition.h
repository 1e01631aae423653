/* Which partition of a shape rows are of. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_ROW_PARTITION_H
#define WALBERG_LAKE_ICEBERG_ROWS_ROW_PARTITION_H

#include "lake/iceberg/rows/row_shape.h"
#include "row/gather.h"

/* The rows of a partition stand together in `view`, which has some. Cuts off those of the first,
 * and replaces `partition` with it. The time grows with the logarithm of their number. */
RowView row_partition_take(const RowShape *shape, RowView *view, Buffer *partition);

#endif
