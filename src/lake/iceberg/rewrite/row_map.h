/* Builds the map from a rewrite's old rows to its new ones. */
#ifndef WALBERG_LAKE_ICEBERG_REWRITE_ROW_MAP_H
#define WALBERG_LAKE_ICEBERG_REWRITE_ROW_MAP_H

#include "lake/iceberg/rewrite/rewrite.h"

/* Where a row was read. Origins rise in the order of the inputs and of their rows. */
static inline int64_t origin_of(size_t input, uint64_t row)
{
    return (int64_t)((uint64_t)input << 32 | row);
}

/* What is beyond `memory_bytes` goes to a scratch file in `folder`. */
RowMap *row_map_create(size_t input_count, const char *folder, size_t memory_bytes);

/* Takes the origins of the rows that are written next. */
MUST_CHECK bool row_map_add(RowMap *map, const Column *origins, Error *err);

/* `outputs` hold all those rows. The map then holds no descriptor. */
MUST_CHECK bool row_map_finish(RowMap *map, const DataFileList *outputs, Error *err);

/* Takes NULL. */
void row_map_free(RowMap *map);

#endif
