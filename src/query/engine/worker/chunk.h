/* Between DuckDB's batches of rows and our views of them. */
#ifndef WALBERG_QUERY_ENGINE_WORKER_CHUNK_H
#define WALBERG_QUERY_ENGINE_WORKER_CHUNK_H

#include "query/engine/vector.h"
#include "query/engine/worker/duck.h"

/* Views of the first `count` columns. It fails on a type that no Datum holds. */
MUST_CHECK bool chunk_view(duckdb_data_chunk chunk, size_t count, Arena *arena, Vector **out,
                           SqlError *err);

/* A function's result as it is being filled. */
typedef struct Target Target;

struct Target {
    duckdb_vector vector;
    Vector view;
    Target *elements; /* of a list */
};

void target_open(duckdb_vector vector, Arena *arena, Target *out);
void target_set_null(Target *target, size_t row);
void target_set(Target *target, size_t row, const Datum *value);

/* A type as query/engine/function.h spells it. The caller destroys it. */
duckdb_logical_type chunk_type_named(Slice name);

#endif
