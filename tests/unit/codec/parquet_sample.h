/* Seeded rows, and Parquet files in memory. */
#ifndef WALBERG_TESTS_UNIT_CODEC_PARQUET_SAMPLE_H
#define WALBERG_TESTS_UNIT_CODEC_PARQUET_SAMPLE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "codec/parquet/reader.h"
#include "codec/parquet/writer.h"

/* Zeroed is empty. */
typedef struct {
    Buffer bytes;
    Arena arena;
    ParquetSummary summary;
    size_t call_count; /* of the sink or the source */
    size_t failing_call;
    size_t bytes_read;
} SampleFile;

uint64_t sample_below(uint64_t *seed, uint64_t limit);
void sample_append_noise(uint64_t *seed, size_t size, Buffer *out);

/* Types as type_parse_nested takes them, with "!" before those that are required. Ids count from 1.
 */
Schema sample_schema(Arena *arena, const char *const *types, size_t count);
#define SAMPLE_SCHEMA(arena, ...) \
    sample_schema(arena, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

Schema sample_random_schema(uint64_t *seed, Arena *arena);

/* Each column goes through stretches with more or fewer NULLs and distinct values. */
Batch sample_rows(uint64_t *seed, const Schema *schema, size_t count);

ParquetSink sample_sink(SampleFile *file);
ParquetSource sample_source(SampleFile *file);
SampleFile sample_write(const Schema *schema, const Batch *rows, size_t memory_bytes);
ParquetReader *sample_open(SampleFile *file, const Schema *schema);

/* Appends all rows to `out`. */
MUST_CHECK bool sample_read(SampleFile *file, const Schema *schema, size_t rows_max, Batch *out,
                            Error *err);
void sample_free(SampleFile *file);

void assert_same_rows(const Batch *actual, const Batch *expected);
void assert_error_says(const Error *err, const char *words);

#endif
