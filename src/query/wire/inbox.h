/* Cuts what a peer sends into messages. Room is taken as bytes arrive, never for a length. */
#ifndef WALBERG_QUERY_WIRE_INBOX_H
#define WALBERG_QUERY_WIRE_INBOX_H

#include "query/wire/peer.h"

/* Set `peer`, and leave the rest zeroed. */
typedef struct {
    Peer *peer;
    Buffer bytes;
    size_t taken;
} Inbox;

/* The first byte of a message that has a kind. */
MUST_CHECK bool inbox_kind(Inbox *inbox, int64_t deadline_ms, uint8_t *out, SqlError *err);

/* A length and the body that it counts, which is valid until the next call. */
MUST_CHECK bool inbox_body(Inbox *inbox, size_t size_max, int64_t deadline_ms, Slice *out,
                           SqlError *err);

static inline bool inbox_is_empty(const Inbox *inbox)
{
    return inbox->taken == inbox->bytes.size;
}

#endif
