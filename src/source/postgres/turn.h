/* Which process of a pipeline has the stream.
 *
 * It is the one whose connection holds the slot. Until that connection is open, an advisory lock
 * stands in for it. The lock is not kept any longer, since the server ends the stream of a frozen
 * process after wal_sender_timeout, but would let it keep a lock. */
#ifndef WALBERG_SOURCE_POSTGRES_TURN_H
#define WALBERG_SOURCE_POSTGRES_TURN_H

#include "source/postgres/slot.h"

/* Takes the lock and reads the slot. ERROR_CONFLICT if either is another's. */
MUST_CHECK bool turn_take(Server *server, SlotState *slot, Error *err);

/* The same, but it takes nothing. */
MUST_CHECK bool turn_look(Server *server, Error *err);

/* Takes the lock, waiting a few seconds at most. */
MUST_CHECK bool turn_lock(Server *server, Error *err);

/* Closing the connection does this too. */
MUST_CHECK bool turn_unlock(Server *server, Error *err);

/* As source_stand_by. */
MUST_CHECK bool turn_stand_by(const SourceOptions *options, const SourceFootprint *footprint,
                              StandbyJudge *keeps_waiting, void *context, Error *err);

#endif
