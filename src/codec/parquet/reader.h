/* Reads Parquet files, whoever wrote them. One thread at a time. A file that is corrupt, or that
 * does not fit the schema, gives ERROR_FATAL; the source's errors keep their kind and hint. A call
 * that fails leaves its batch as it was. */
#ifndef WALBERG_CODEC_PARQUET_READER_H
#define WALBERG_CODEC_PARQUET_READER_H

#include "row/batch.h"

typedef struct ParquetReader ParquetReader;

typedef struct {
    bool (*read)(void *context, uint64_t offset, void *out, size_t size, Error *err);
    void *context;
    uint64_t size;
} ParquetSource;

/* Reads the fields of `schema`, which must outlive the reader, matched by id. An optional field
 * or a member that the file lacks reads as NULL. */
MUST_CHECK bool parquet_reader_open(ParquetSource source, const Schema *schema, ParquetReader **out,
                                    Error *err);

uint64_t parquet_reader_row_count(const ParquetReader *reader);

/* A few bytes of a file can stand for a page or a list of any size, so those past a limit are
 * refused. It starts at the most that the format lets a page hold, and this lowers it. */
void parquet_reader_limit_values(ParquetReader *reader, size_t bytes_max);

/* Lowers what it reads ahead from the source, over all columns. */
void parquet_reader_limit_ahead(ParquetReader *reader, size_t bytes_max);

/* Appends the next rows to `out`: at most `rows_max`, fewer if they are large, and none only at the
 * end of the file. Memory follows the size of a page, not that of a row group. Once it has failed
 * it always fails. */
MUST_CHECK bool parquet_reader_next(ParquetReader *reader, size_t rows_max, Batch *out, Error *err);

/* Appends the rows with these numbers, which rise strictly, reading only their pages where the file
 * has an offset index. It may be called again, with any rows, but not mixed with the above. */
MUST_CHECK bool parquet_reader_take(ParquetReader *reader, const uint64_t *rows, size_t count,
                                    Batch *out, Error *err);

typedef struct {
    uint64_t start;
    uint64_t end;
} ByteRange;

typedef LIST(ByteRange) ByteRanges;

/* What later calls will ask the source for, so that a slow one can fetch it ahead. */
typedef struct {
    uint64_t bytes_max; /* what does not fit is left out */
    uint64_t bytes;
    ByteRanges ranges; /* in any order, and all inside the file */
} ParquetPlan;

/* Plans for parquet_reader_next, when that is at the start of a row group. Returns the row to plan
 * again at, which is past that group even if it does not fit. */
uint64_t parquet_reader_plan_next(const ParquetReader *reader, ParquetPlan *plan);

/* These plan for parquet_reader_take: first the offset indexes, and then, reading those, the pages.
 * The second lowers `*count` to the number of rows to plan again after, which is at least one. */
void parquet_reader_plan_indexes(const ParquetReader *reader, const uint64_t *rows, size_t count,
                                 ParquetPlan *plan);
MUST_CHECK bool parquet_reader_plan_pages(const ParquetReader *reader, const uint64_t *rows,
                                          size_t *count, ParquetPlan *plan, Error *err);

/* Takes NULL. */
void parquet_reader_free(ParquetReader *reader);

#endif
