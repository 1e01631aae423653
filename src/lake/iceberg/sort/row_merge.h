/* Merges sorted streams. Of equal rows, those of an earlier stream come first. A stream that is not
 * sorted after all loses no row. */
#ifndef WALBERG_LAKE_ICEBERG_SORT_ROW_MERGE_H
#define WALBERG_LAKE_ICEBERG_SORT_ROW_MERGE_H

#include "lake/iceberg/sort/row_stream.h"
#include "lake/iceberg/sort/sort_key.h"

typedef struct RowMerge RowMerge;

/* Takes the streams over. The key must outlive the merge. */
RowMerge *row_merge_create(RowStreams *streams, const Schema *schema, const SortKey *key,
                           size_t block_bytes);
void row_merge_free(RowMerge *merge);

/* Gives about `block_bytes` of rows, and none only at the end. They stay good throughout the next
 * call, so that another thread can work on them meanwhile. */
MUST_CHECK bool row_merge_next(RowMerge *merge, const Batch **out, Error *err);

/* If it is, then so are all the rows that it has given. */
bool row_merge_is_sorted(const RowMerge *merge);

#endif
