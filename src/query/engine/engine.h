/* Runs SELECTs in DuckDB. Each runs in a worker process that has no other query at the time, so it
 * can be held to its memory and ended at any moment, and its crash harms nothing else. Workers are
 * kept for the next query. Any thread may call. */
#ifndef WALBERG_QUERY_ENGINE_ENGINE_H
#define WALBERG_QUERY_ENGINE_ENGINE_H

#include "base/flag.h"
#include "base/slice.h"
#include "query/failure.h"
#include "query/type.h"
#include "query/values/style.h"

typedef struct Engine Engine;
typedef struct Rows Rows;

/* All that it points to must outlive the engine. */
typedef struct {
    uint64_t memory_bytes;      /* for each query */
    const char *scratch_folder; /* for what does not fit in that; may be NULL */
    int64_t idle_ms;            /* after which an unused worker ends; 0 for a minute */
} EngineOptions;

/* A worker is this same program, started anew. So a program that opens an engine must call this
 * first in main, or in LLVMFuzzerInitialize. In a worker it does not return. */
void engine_serve_if_worker(int argc, char **argv);

/* Fails, with the cure, if DuckDB cannot be loaded. */
MUST_CHECK bool engine_open(const EngineOptions *options, Engine **out, Error *err);

/* Close all rows first. Takes NULL. */
void engine_close(Engine *engine);

/* Ends a wait for the engine or the lake with SQLSTATE_CANCELLED. */
typedef struct {
    const Flag *cancel;  /* may be NULL */
    int64_t deadline_ms; /* by clock_monotonic_ms; 0 for none */
} Interrupt;

/* Fails if either has come, with Postgres's words for it. */
MUST_CHECK bool interrupt_check(const Interrupt *interrupt, SqlError *err);

typedef struct {
    SqlType type;
    bool binary;
} Output;

/* The deleted rows of each file of one read_parquet, in its order. Each is a 32-bit roaring bitmap
 * in the portable format, or empty. For the set at index N, the query tests
 * wb_live(N, file_index, file_row_number) > 0. */
typedef struct {
    const Slice *files;
    size_t count;
} DeleteSet;

/* Borrowed only during engine_run. */
typedef struct {
    const char *sql;
    const Output *outputs; /* the first columns of the query; further ones are dropped */
    size_t output_count;
    const DeleteSet *deletes;
    size_t delete_count;
    ValueStyle style;
} EngineQuery;

MUST_CHECK bool engine_run(Engine *engine, const EngineQuery *query, const Interrupt *interrupt,
                           Rows **out, SqlError *err);

/* Gives one whole DataRow message, with its type and length, valid until the next call. It is empty
 * after the last row. The query advances only as its rows are taken. A failure ends it. */
MUST_CHECK bool rows_next(Rows *rows, const Interrupt *interrupt, Slice *message, SqlError *err);

/* Ends the query if it still runs. Takes NULL. */
void rows_close(Rows *rows);

#endif
