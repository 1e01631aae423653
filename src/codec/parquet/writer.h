/* Writes a Parquet file: version 1 pages, plain or dictionary encoded, compressed with zstd, with
 * checksums, field ids, statistics and page indexes. One thread at a time. */
#ifndef WALBERG_CODEC_PARQUET_WRITER_H
#define WALBERG_CODEC_PARQUET_WRITER_H

#include "base/pool.h"
#include "row/batch.h"

typedef struct ParquetWriter ParquetWriter;

typedef struct {
    bool (*write)(void *context, Slice bytes, Error *err);
    void *context;
} ParquetSink;

typedef struct {
    /* What the writer may hold. Row groups, pages and dictionaries are sized to fit. A single value
     * that is larger is still written. */
    size_t memory_bytes;
    Pool *helpers; /* encode columns side by side with the caller; may be NULL */
} ParquetOptions;

enum {
    PARQUET_SUMMARY_BOUND_MAX = 128
};

typedef struct {
    uint64_t stored_bytes;
    uint64_t null_count; /* these and the bounds say nothing of what is within a list */
    uint64_t nan_count;
    bool has_bounds; /* false if every value is NULL or NaN */
    /* The least and the greatest value as a Column holds them; -0 is below +0. A string or binary
     * is cut to its first PARQUET_SUMMARY_BOUND_MAX bytes, perhaps inside a character. */
    Slice least;
    Slice greatest;
} ParquetColumnSummary;

typedef struct {
    uint64_t row_count;
    uint64_t file_bytes;
    const ParquetColumnSummary *columns; /* one for each primitive, depth first */
    const uint64_t *group_offsets;
    size_t group_count;
} ParquetSummary;

/* `schema` must outlive the writer. Its names and ids go into the file as they are. */
ParquetWriter *parquet_writer_create(const Schema *schema, const ParquetOptions *options,
                                     ParquetSink sink);

/* Appends `rows[0..count)` of `batch`, which may be in any order, or with `rows` NULL its first
 * `count` rows. Any absent value is written as NULL; a required field must have none. */
MUST_CHECK bool parquet_writer_append(ParquetWriter *writer, const Batch *batch,
                                      const uint32_t *rows, size_t count, Error *err);

/* About how large the file would be if it were finished now. Until a column has a page, its rows
 * count as if they did not compress. */
uint64_t parquet_writer_size(const ParquetWriter *writer);

/* Ends each column's page, which leaves little of the size to be guessed. */
MUST_CHECK bool parquet_writer_end_pages(ParquetWriter *writer, Error *err);

MUST_CHECK bool parquet_writer_finish(ParquetWriter *writer, Arena *arena, ParquetSummary *out,
                                      Error *err);

/* Takes NULL. */
void parquet_writer_free(ParquetWriter *writer);

#endif
