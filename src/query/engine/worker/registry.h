#ifndef WALBERG_QUERY_ENGINE_WORKER_REGISTRY_H
#define WALBERG_QUERY_ENGINE_WORKER_REGISTRY_H

#include "query/engine/worker/duck.h"

/* Tells DuckDB of every function in our tables. */
MUST_CHECK bool registry_declare(duckdb_connection connection, SqlError *err);

#endif
