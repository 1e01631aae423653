/* A worker's second thread, which acts whatever DuckDB is doing. It interrupts a query that the
 * engine cancels, and ends the process when that passes its memory or the engine is gone.
 *
 * DuckDB's own limit covers only its large structures, and not a huge string or list. A limit of
 * the kernel's would count addresses that are reserved and never used. So this looks at the memory
 * that the process really has, many times a second. */
#ifndef WALBERG_QUERY_ENGINE_WORKER_WATCH_H
#define WALBERG_QUERY_ENGINE_WORKER_WATCH_H

#include "query/engine/protocol.h"
#include "query/engine/worker/duck.h"

/* `setup` must last until the process ends. */
MUST_CHECK bool watch_start(const WorkerSetup *setup, duckdb_connection connection, SqlError *err);

void watch_begin_query(void);
bool watch_is_cancelled(void);
void watch_end_query(void);

/* Whether the process holds so much memory between queries that it should not be kept. */
bool watch_is_bloated(void);

/* For when the engine is gone, and cannot remove our files. */
_Noreturn void watch_leave(void);

#endif
