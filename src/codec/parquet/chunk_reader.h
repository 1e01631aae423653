/* Reads one leaf's rows out of the pages of a row group, in order or by number, into a column of
 * its spine's type. After a failure the column that it appended to may end in part of a row, and it
 * must be opened again. */
#ifndef WALBERG_CODEC_PARQUET_CHUNK_READER_H
#define WALBERG_CODEC_PARQUET_CHUNK_READER_H

#include "codec/parquet/offset_index.h"
#include "codec/parquet/page_decoder.h"

typedef struct {
    const RowGroup *group; /* NULL until it is opened */
    uint64_t row;          /* the next one, counted from the start of the group */
    size_t ahead_bytes;
    PageReader pages;
    PageDecoder decoder;
    PageDictionary dictionary;
    bool has_dictionary;
    OffsetIndex index; /* empty unless rows are taken by it */
} ChunkReader;

/* `ahead_bytes` is the most to read at once, unless a single page is larger. */
void chunk_reader_init(ChunkReader *reader, const Leaf *leaf, PageSource *file, size_t ahead_bytes);
void chunk_reader_open(ChunkReader *reader, const RowGroup *group, const ChunkLocation *chunk);

/* Appends the next `count` rows of the group. Strings and lists may be fewer, though one at least,
 * once they have taken `bytes_max`. */
MUST_CHECK bool chunk_reader_next(ChunkReader *reader, size_t count, size_t bytes_max, Column *out,
                                  Error *err);

/* `rows` rise, lie in the group, and count from the start of the file. */
MUST_CHECK bool chunk_reader_take(ChunkReader *reader, const uint64_t *rows, size_t count,
                                  Column *out, Error *err);

void chunk_reader_free(ChunkReader *reader);

#endif
