/* wb_live: whether a row of a data file has not been deleted. A worker has one query's deletes. */
#ifndef WALBERG_QUERY_ENGINE_DELETES_H
#define WALBERG_QUERY_ENGINE_DELETES_H

#include "query/engine/engine.h"
#include "query/engine/function.h"

/* Neither may be called while a query runs. The sets are borrowed until they are dropped. */
void deletes_use(const DeleteSet *sets, size_t count);
void deletes_drop(void);

extern const FunctionTable delete_functions;

#endif
