/* Encodes one leaf's rows into pages, and holds those until their row group is written. */
#ifndef WALBERG_CODEC_PARQUET_CHUNK_WRITER_H
#define WALBERG_CODEC_PARQUET_CHUNK_WRITER_H

#include "codec/compression.h"
#include "codec/parquet/column_index.h"
#include "codec/parquet/dictionary.h"
#include "codec/parquet/stage.h"

enum {
    PAGE_HEADER_SIZE_MAX = 39
};

#define PAGE_BYTES_MAX (64 * KIB)

/* What the columns of a file share. The buffers are scratch. */
typedef struct {
    size_t page_bytes; /* at most PAGE_BYTES_MAX */
    size_t dictionary_bytes;
    Compressor compressor;
    Buffer head;
    Buffer indexes;
    Buffer body;
} PageEncoder;

typedef struct {
    uint8_t *body;
    uint32_t body_size;
    uint32_t row_count;
    uint8_t header_size;
    uint8_t header[PAGE_HEADER_SIZE_MAX];
} EncodedPage;

/* The pages of a column in one row group. Those that use the dictionary come first. */
typedef struct {
    EncodedPage dictionary_page; /* only if `dictionary_coded_count` is not 0 */
    LIST(EncodedPage) pages;
    size_t dictionary_coded_count;
    uint64_t level_count;
    uint64_t stored_bytes; /* these two count the pages' headers too */
    uint64_t uncompressed_bytes;
    Statistics statistics;
    ColumnIndex index;
} EncodedChunk;

/* Set `path` and leave the rest zeroed. */
typedef struct {
    const LeafPath *path;
    Stage stage;
    Dictionary dictionary;
    bool is_too_varied;     /* a dictionary did not pay, so later row groups do not try one */
    bool is_nearsighted;    /* how its pages are compressed, by the last trial */
    size_t page_count;      /* in all row groups */
    uint64_t flushed_bytes; /* likewise: the staged bytes that became pages, and their size there */
    uint64_t flushed_stored_bytes;
    EncodedChunk chunk;
} ChunkWriter;

MUST_CHECK bool chunk_writer_append(ChunkWriter *writer, PageEncoder *encoder, const Column *column,
                                    RowRun rows, Error *err);

/* Makes a page of the rows that are staged, if there are any. */
MUST_CHECK bool chunk_writer_flush(ChunkWriter *writer, PageEncoder *encoder, Error *err);

/* About how large the chunk would be if it were finished now, by the compression seen so far. */
uint64_t chunk_writer_size(const ChunkWriter *writer);

/* Completes `chunk`. Once it is written, chunk_writer_reset starts the next. */
MUST_CHECK bool chunk_writer_finish(ChunkWriter *writer, PageEncoder *encoder, Error *err);
void chunk_writer_reset(ChunkWriter *writer);

/* The memory that a reset would release. */
size_t chunk_writer_memory(const ChunkWriter *writer);

void chunk_writer_free(ChunkWriter *writer);
void page_encoder_free(PageEncoder *encoder);

#endif
