/* One piece of work on a pool, which its owner may give up. It runs as an errand. */
#ifndef WALBERG_BASE_CHORE_H
#define WALBERG_BASE_CHORE_H

#include "base/flag.h"
#include "base/pool.h"

typedef struct Chore Chore;
typedef bool ChoreWork(void *argument, Error *err);

Chore *chore_start(Pool *pool, const Flag *cancel, ChoreWork *work, void *argument);
bool chore_has_ended(const Chore *chore);

/* Gives its result, and releases it. One that has not ended is stopped first, which waits for no
 * other work of the pool's. */
bool chore_finish(Chore *chore, Error *err);

#endif
