/* A stable sort of any number of rows in bounded memory, with one descriptor at most. */
#ifndef WALBERG_LAKE_ICEBERG_SORT_ROW_SORTER_H
#define WALBERG_LAKE_ICEBERG_SORT_ROW_SORTER_H

#include "lake/iceberg/sort/row_merge.h"
#include "lake/iceberg/table_context.h"

typedef struct RowSorter RowSorter;

/* Is shown the rows in memory, sorted, before they go to disk. It may take some out of `rows`, and
 * lower `*count`. Their numbers in the batch give the order that they came in. */
typedef bool SorterSkim(void *context, const Batch *batch, uint32_t *rows, size_t *count,
                        Error *err);

/* All that it points to must outlive the sorter. */
typedef struct {
    const TableContext *context;
    const Schema *schema;
    const SortKey *key;
    size_t memory_bytes;
    SorterSkim *skim; /* may be NULL */
    void *skim_context;
} SorterOptions;

RowSorter *row_sorter_create(SorterOptions options);
void row_sorter_free(RowSorter *sorter);

/* Memory passes the limit by what is added at once. A block of this size is little. */
size_t row_sorter_block_bytes(const RowSorter *sorter);
MUST_CHECK bool row_sorter_add(RowSorter *sorter, RowView view, Error *err);

uint64_t row_sorter_spilled_bytes(const RowSorter *sorter);

/* Adds sorted streams, whose merge gives all the rows. Once they are freed, clearing the sorter
 * makes it ready for other rows. */
MUST_CHECK bool row_sorter_finish(RowSorter *sorter, RowStreams *out, Error *err);
void row_sorter_clear(RowSorter *sorter);

#endif
