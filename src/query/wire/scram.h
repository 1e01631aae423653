/* The server's side of SCRAM-SHA-256, by RFC 5802 and RFC 7677. As in Postgres, the user is the one
 * that the startup message named, and the name within the exchange is passed over. */
#ifndef WALBERG_QUERY_WIRE_SCRAM_H
#define WALBERG_QUERY_WIRE_SCRAM_H

#include "base/arena.h"
#include "query/failure.h"
#include "query/wire/secret.h"

#define SCRAM_PLAIN "SCRAM-SHA-256"
#define SCRAM_BOUND "SCRAM-SHA-256-PLUS"

/* Set the first three, and leave the rest zeroed. */
typedef struct {
    Arena *arena;
    ScramSecret secret;
    Slice certificate_hash;  /* empty unless SCRAM_BOUND is on offer */
    const char *final_start; /* what the client's last message must begin with */
    const char *nonce;
    const char *transcript;
} Scram;

/* Each takes a message of the client's, and appends the answer. */
MUST_CHECK bool scram_first(Scram *scram, const char *mechanism, Slice message, Buffer *out,
                            SqlError *err);

/* Fails with SQLSTATE_INVALID_PASSWORD if all is well but the proof. */
MUST_CHECK bool scram_final(Scram *scram, Slice message, Buffer *out, SqlError *err);

#endif
