/* All that comes before a session: encryption, the startup message and the password. */
#ifndef WALBERG_QUERY_WIRE_HANDSHAKE_H
#define WALBERG_QUERY_WIRE_HANDSHAKE_H

#include "query/wire/inbox.h"

enum {
    HANDSHAKE_MESSAGE_MAX = 10000
};

/* Set the first two, and leave the rest zeroed. */
typedef struct {
    Inbox *inbox;
    int64_t deadline_ms;
    Arena arena;
    Buffer out; /* not yet sent */
    bool is_secure;
    const char *user; /* stays NULL if the client came only to cancel */
    const char *database;
    LIST(Property) settings;
} Handshake;

/* Reads up to the end of the startup message, and carries out a request to cancel. */
MUST_CHECK bool handshake_start(Handshake *handshake, SqlError *err);

/* Leaves AuthenticationOk in `out`. */
MUST_CHECK bool handshake_authenticate(Handshake *handshake, SqlError *err);

MUST_CHECK bool handshake_send(Handshake *handshake, SqlError *err);
void handshake_free(Handshake *handshake);

#endif
