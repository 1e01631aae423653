/* Equality deletes: when a table can use them, and writing them. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_DELETED_KEYS_H
#define WALBERG_LAKE_ICEBERG_ROWS_DELETED_KEYS_H

#include "lake/iceberg/files/data_file.h"
#include "lake/iceberg/rows/row_shape.h"

/* Whether the shape asks for them, and a key tells both its row and the partition of that. */
bool deleted_keys_suit(const RowShape *shape);

/* Whether they would reach the rows of all these files that are sealed. They are for one spec only.
 */
bool deleted_keys_reach(const RowShape *shape, const DataFileList *files);

/* Writes the keys of `rows[0..count)` of a batch of that shape, and adds the files to `out`. */
MUST_CHECK bool deleted_keys_write(const TableContext *context, const RowShape *shape,
                                   const Batch *batch, const uint32_t *rows, size_t count,
                                   DataFileList *out, Error *err);

#endif
