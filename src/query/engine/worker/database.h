#ifndef WALBERG_QUERY_ENGINE_WORKER_DATABASE_H
#define WALBERG_QUERY_ENGINE_WORKER_DATABASE_H

#include "query/engine/protocol.h"
#include "query/engine/worker/duck.h"

/* An empty database in memory, with our functions and with settings that no query can change. It
 * lasts until the process ends. */
MUST_CHECK bool database_open(const WorkerSetup *setup, duckdb_connection *out, SqlError *err);

#endif
