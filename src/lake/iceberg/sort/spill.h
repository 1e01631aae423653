/* Rows in a scratch file, as blocks that are read back without being decoded. */
#ifndef WALBERG_LAKE_ICEBERG_SORT_SPILL_H
#define WALBERG_LAKE_ICEBERG_SORT_SPILL_H

#include "base/scratch.h"
#include "lake/iceberg/sort/row_stream.h"

/* Blocks that follow each other in the file. Zeroed is empty. */
typedef struct {
    uint64_t offset;
    uint64_t size;
    size_t block_bytes_max; /* which is what reading it takes */
} Spill;

/* Adds a block to a spill that is empty, or the last in the file. */
MUST_CHECK bool spill_append(Spill *spill, Scratch *scratch, const Batch *block, Error *err);

/* The file must stay open until the stream is freed. */
RowStream *spill_read(Spill spill, const Scratch *scratch, const Schema *schema);

#endif
