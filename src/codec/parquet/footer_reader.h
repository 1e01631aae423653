/* Reads a file's footer, and keeps what it says of the wanted columns. */
#ifndef WALBERG_CODEC_PARQUET_FOOTER_READER_H
#define WALBERG_CODEC_PARQUET_FOOTER_READER_H

#include "codec/compression.h"
#include "codec/parquet/file_schema.h"
#include "codec/parquet/reader.h"

/* Both ranges are known to lie inside the file. */
typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t offset_index_start;
    uint32_t offset_index_size; /* 0 if there is none */
    Compression compression;
} ChunkLocation;

typedef struct {
    uint64_t first_row;
    uint64_t row_count;
    const ChunkLocation *chunks; /* one for each leaf */
} RowGroup;

typedef struct {
    Arena arena;
    FileSchema schema;
    LIST(RowGroup) groups; /* but not the empty ones */
    uint64_t row_count;
} Footer;

/* Gives the footer's bytes, which it reads into `tail`. */
MUST_CHECK bool footer_fetch(const ParquetSource *source, Buffer *tail, Slice *out, Error *err);

/* Reads one ColumnMetaData, of a file whose footer starts at `data_end`. */
MUST_CHECK bool footer_locate_chunk(Reader *metadata, uint64_t data_end, ChunkLocation *out,
                                    Error *err);

/* Free `out` even after a failure. */
MUST_CHECK bool footer_read(const ParquetSource *source, const Schema *schema, Footer *out,
                            Error *err);
void footer_free(Footer *footer);

#endif
