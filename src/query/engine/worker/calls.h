/* DuckDB's calls of the functions of query/engine/function.h. Each one's extra info is its row. */
#ifndef WALBERG_QUERY_ENGINE_WORKER_CALLS_H
#define WALBERG_QUERY_ENGINE_WORKER_CALLS_H

#include "query/engine/function.h"
#include "query/engine/worker/duck.h"

/* The running query's. */
extern Conventions query_conventions;

void call_scalar(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output);

idx_t call_state_size(duckdb_function_info info);
void call_start(duckdb_function_info info, duckdb_aggregate_state state);
void call_add(duckdb_function_info info, duckdb_data_chunk input, duckdb_aggregate_state *states);
void call_merge(duckdb_function_info info, duckdb_aggregate_state *others,
                duckdb_aggregate_state *states, idx_t count);
void call_finish(duckdb_function_info info, duckdb_aggregate_state *states, duckdb_vector output,
                 idx_t count, idx_t offset);
void call_release(duckdb_aggregate_state *states, idx_t count);

#endif
