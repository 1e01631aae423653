/* What a server keeps of a password for SCRAM-SHA-256, in the form of pg_authid.rolpassword:
 * SCRAM-SHA-256$ITERATIONS:SALT$STORED_KEY:SERVER_KEY, with the last three in base64. */
#ifndef WALBERG_QUERY_WIRE_SECRET_H
#define WALBERG_QUERY_WIRE_SECRET_H

#include "base/buffer.h"

enum {
    DIGEST_SIZE = 32,
    SALT_SIZE_MAX = 64,
};

typedef struct {
    uint8_t bytes[DIGEST_SIZE];
} Sha256;

typedef struct {
    int32_t iterations;
    uint8_t salt[SALT_SIZE_MAX];
    size_t salt_size;
    Sha256 stored_key;
    Sha256 server_key;
} ScramSecret;

/* With a new salt. */
ScramSecret secret_from_password(const char *password);

/* One that no password fits, for a name that no user has. It has the shape of `model`, and is the
 * same for as long as the model is, so that asking twice does not tell that the user is missing. */
ScramSecret secret_mock(const ScramSecret *model, const char *name);

MUST_CHECK bool secret_parse(const char *text, ScramSecret *out);
void secret_print(const ScramSecret *secret, Buffer *out);

Sha256 sha256_of(Slice bytes);
Sha256 sha256_hmac(const Sha256 *key, Slice message);

static inline Slice sha256_slice(const Sha256 *digest)
{
    return slice_make(digest->bytes, sizeof digest->bytes);
}

/* Takes only what base64_format would write. */
MUST_CHECK bool base64_decode(Slice text, uint8_t *out, size_t size_max, size_t *size);

#endif
