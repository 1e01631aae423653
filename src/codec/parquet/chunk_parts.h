/* What the files behind chunk_reader.h share. */
#ifndef WALBERG_CODEC_PARQUET_CHUNK_PARTS_H
#define WALBERG_CODEC_PARQUET_CHUNK_PARTS_H

#include "codec/parquet/chunk_reader.h"

#define NO_LIMIT (SIZE_MAX / 2)

static inline bool chunk_is_in_list(const ChunkReader *reader)
{
    return reader->decoder.leaf->repetition_max > 0;
}

static inline bool chunk_is_indexed(const ChunkReader *reader)
{
    return reader->index.count > 0;
}

/* chunk_pages.c */

void chunk_move_to(ChunkReader *reader, uint64_t offset, uint64_t row);
MUST_CHECK bool chunk_jump(ChunkReader *reader, const PageLocation *page, Error *err);

/* Moves over one page of any type, and loads it unless all its rows are before `wanted_row`. */
MUST_CHECK bool chunk_advance(ChunkReader *reader, uint64_t wanted_row, Error *err);

/* Makes sure that the decoder's window is not empty. */
MUST_CHECK bool chunk_fill(ChunkReader *reader, uint64_t wanted_row, Error *err);

/* chunk_rows.c. It skips the rows if `out` is NULL. */
MUST_CHECK bool chunk_read_rows(ChunkReader *reader, uint64_t end_row, size_t bytes_max,
                                Column *out, Error *err);

#endif
