/* The other end of a connection, whether that is a socket or a test's bytes. */
#ifndef WALBERG_QUERY_WIRE_PEER_H
#define WALBERG_QUERY_WIRE_PEER_H

#include "query/session/session.h"
#include "query/wire/users.h"

typedef struct Peer Peer;

/* Those that wait fail with SQLSTATE_CONNECTION_FAILURE if the client has gone or the peer is
 * ending, and with SQLSTATE_CANCELLED at a deadline. That is by clock_monotonic_ms, or 0. */
typedef struct {
    /* Appends at least one byte. */
    bool (*receive)(Peer *peer, Buffer *in, int64_t deadline_ms, SqlError *err);
    /* As an Outlet's drain. A client that takes nothing for too long counts as gone. */
    bool (*send)(Peer *peer, Buffer *out, const Interrupt *interrupt, SqlError *err);
    /* The TLS handshake. */
    bool (*secure)(Peer *peer, int64_t deadline_ms, SqlError *err);
    /* Gives it one of the places for sessions, if there is one. */
    bool (*admit)(Peer *peer);
    /* Cancels the statement of the peer that has this key, if there is one. */
    void (*cancel)(Peer *peer, int32_t id, uint32_t secret);
} PeerCalls;

/* What all of a server's connections share. */
typedef struct {
    Service *service;
    Users *users; /* NULL lets in anyone */
    bool offers_tls;
    Slice certificate_hash; /* for channel binding; may be empty */
    int64_t stall_ms;       /* for the rest of a message that has begun, either way */
    int64_t startup_ms;     /* for all that comes before a session */
    atomic_bool is_stopping;
} Door;

struct Peer {
    const PeerCalls *calls;
    Door *door;
    const char *name; /* for the log */
    bool is_local;
    int32_t id;
    uint32_t secret;
    Flag cancel;
    atomic_bool is_ending;
};

/* From any thread. It ends the peer's statement and all its waits, now and later. */
static inline void peer_end(Peer *peer)
{
    atomic_store(&peer->is_ending, true);
    flag_raise(&peer->cancel);
}

/* Talks to it from its first byte to our last. The thread needs a stack of SQL_STACK_BYTES. */
void peer_serve(Peer *peer);

#endif
