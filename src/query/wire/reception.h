/* Accepts connections, gives each a thread, and watches over them.
 *
 * There are two counts. Sessions have --query-max-connections places. Connections that have not
 * logged in, which includes those that only cancel, have that many and WAITING_SPARE more. When
 * those are full the oldest makes way, so silent sockets keep no one out. */
#ifndef WALBERG_QUERY_WIRE_RECEPTION_H
#define WALBERG_QUERY_WIRE_RECEPTION_H

#include "query/wire/listener.h"
#include "query/wire/peer.h"
#include "query/wire/tls.h"

enum {
    WAITING_SPARE = 64
};

typedef struct Reception Reception;

/* All that it is given must outlive it. */
MUST_CHECK bool reception_start(const Listener *listener, Door *door, const Tls *tls,
                                size_t sessions_max, Reception **out, Error *err);

/* Returns once every connection has ended. Takes NULL. */
void reception_stop(Reception *reception);

#endif
