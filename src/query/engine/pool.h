/* The engine as a pool of workers. */
#ifndef WALBERG_QUERY_ENGINE_POOL_H
#define WALBERG_QUERY_ENGINE_POOL_H

#include "query/engine/process.h"

MUST_CHECK bool engine_take(Engine *engine, const Interrupt *interrupt, Process **out,
                            SqlError *err);

/* Ends any query that it runs. */
void engine_give_back(Engine *engine, Process *process);

#endif
