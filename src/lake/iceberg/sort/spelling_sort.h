#ifndef WALBERG_LAKE_ICEBERG_SORT_SPELLING_SORT_H
#define WALBERG_LAKE_ICEBERG_SORT_SPELLING_SORT_H

#include "lake/iceberg/index/key.h"

/* What it takes for each row while it runs. */
#define SPELLING_SORT_ROW_BYTES (2 * sizeof(KeyEntry))

/* Fills `rows` with the column's row numbers in the order of its values, none of which starts with
 * another. Equal values keep their order. */
void spelling_sort(const Column *spellings, uint32_t *rows);

#endif
