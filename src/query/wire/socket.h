/* A peer at the other end of a socket that does not block. These are as PeerCalls says. */
#ifndef WALBERG_QUERY_WIRE_SOCKET_H
#define WALBERG_QUERY_WIRE_SOCKET_H

#include "query/wire/peer.h"
#include "query/wire/tls.h"

typedef struct {
    Peer peer;
    int descriptor;
    const Tls *tls;
    SSL *secured; /* once the handshake has begun */
    bool is_broken;
} Socket;

MUST_CHECK bool socket_receive(Peer *peer, Buffer *in, int64_t deadline_ms, SqlError *err);
MUST_CHECK bool socket_send(Peer *peer, Buffer *out, const Interrupt *interrupt, SqlError *err);
MUST_CHECK bool socket_secure(Peer *peer, int64_t deadline_ms, SqlError *err);

/* Tells the client that no more will come. The descriptor stays open. */
void socket_finish(Socket *socket);

#endif
