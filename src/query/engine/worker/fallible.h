/* DuckDB takes a function from its C interface for one that cannot fail. It then calls it on values
 * that the query never gives it: on a whole Parquet dictionary, or on deleted rows. So
 * CASE WHEN x <> 0 THEN 1 / x END would divide by zero.
 *
 * The interface has no call to say otherwise. The flag is the byte after two flags that it does
 * have calls for, so we find those by setting them. */
#ifndef WALBERG_QUERY_ENGINE_WORKER_FALLIBLE_H
#define WALBERG_QUERY_ENGINE_WORKER_FALLIBLE_H

#include "query/engine/worker/duck.h"

/* Call it first. It fails if this DuckDB lays out its functions otherwise. */
MUST_CHECK bool fallible_find_flag(SqlError *err);

void fallible_mark(duckdb_scalar_function function);

#endif
