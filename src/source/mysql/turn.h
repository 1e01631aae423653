/* Which process of a pipeline has the stream: the one that holds a named lock. A thread keeps that
 * lock's connection alive, so the server takes the lock from a process that is frozen. */
#ifndef WALBERG_SOURCE_MYSQL_TURN_H
#define WALBERG_SOURCE_MYSQL_TURN_H

#include "source/mysql/server.h"

typedef struct MyTurn MyTurn;

/* ERROR_CONFLICT if it is another's. */
MUST_CHECK bool my_turn_take(const MyServer *server, MyTurn **out, Error *err);

/* Takes NULL. */
void my_turn_give_up(MyTurn *turn);

/* ERROR_RETRY once the lock is lost. It does no input or output. */
MUST_CHECK bool my_turn_check(const MyTurn *turn, Error *err);

/* Whether some process has it. */
MUST_CHECK bool my_turn_is_taken(const MyServer *server, bool *is_taken, Error *err);

/* The name of one of the pipeline's locks, quoted. */
const char *my_lock_name(const MyServer *server, const char *purpose, Arena *arena);

/* The connection that has it, or 0. */
MUST_CHECK bool my_lock_holder(const MyServer *server, const char *purpose, uint64_t *out,
                               Error *err);

/* As source_stand_by. */
MUST_CHECK bool my_turn_stand_by(const SourceOptions *options, const SourceFootprint *footprint,
                                 StandbyJudge *keeps_waiting, void *context, Error *err);

#endif
