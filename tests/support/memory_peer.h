/* A query client that is only bytes. Its TLS handshake succeeds and changes nothing. */
#ifndef WALBERG_TESTS_SUPPORT_MEMORY_PEER_H
#define WALBERG_TESTS_SUPPORT_MEMORY_PEER_H

#include "query/wire/peer.h"

typedef struct {
    Peer peer;
    const Slice *packets; /* each arrives by itself, and none is empty */
    size_t packet_count;
    bool has_place;
    bool has_asked_for_place;
    Buffer heard; /* without the single bytes that answer requests for encryption */
} MemoryPeer;

static inline bool memory_peer_receive(Peer *peer, Buffer *in, int64_t deadline_ms, SqlError *err)
{
    MemoryPeer *client = (MemoryPeer *)peer;

    (void)deadline_ms;
    if (client->packet_count == 0)
        return sql_fail(err, SQLSTATE_CONNECTION_FAILURE, "the client has gone");
    buffer_append_slice(in, *client->packets++);
    client->packet_count--;
    return true;
}

static inline bool memory_peer_send(Peer *peer, Buffer *out, const Interrupt *interrupt,
                                    SqlError *err)
{
    (void)interrupt;
    (void)err;
    if (out->size > 1)
        buffer_append_slice(&((MemoryPeer *)peer)->heard, buffer_slice(out));
    out->size = 0;
    return true;
}

static inline bool memory_peer_secure(Peer *peer, int64_t deadline_ms, SqlError *err)
{
    (void)deadline_ms;
    (void)err;
    return peer->door->offers_tls;
}

static inline bool memory_peer_admit(Peer *peer)
{
    ((MemoryPeer *)peer)->has_asked_for_place = true;
    return ((MemoryPeer *)peer)->has_place;
}

static inline void memory_peer_cancel(Peer *peer, int32_t id, uint32_t secret)
{
    (void)peer;
    (void)id;
    (void)secret;
}

/* The caller sets the door, the packets and `has_place`, and afterwards frees `heard`. */
static inline void memory_peer_serve(MemoryPeer *client)
{
    static const PeerCalls calls = {memory_peer_receive, memory_peer_send, memory_peer_secure,
                                    memory_peer_admit, memory_peer_cancel};
    Error err;

    client->peer.calls = &calls;
    client->peer.name = "memory";
    CHECK(flag_init(&client->peer.cancel, &err));
    peer_serve(&client->peer);
    flag_destroy(&client->peer.cancel);
}

#endif
