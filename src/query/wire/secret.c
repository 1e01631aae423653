#include "query/wire/secret.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <stringprep.h>

#include "base/random.h"
#include "base/text.h"
#include "codec/base64.h"

#define PREFIX "SCRAM-SHA-256$"

/* Postgres's own choices. */
enum {
    ITERATIONS = 4096,
    SALT_SIZE = 16,
};

Sha256 sha256_of(Slice bytes)
{
    Sha256 digest;

    CHECK(EVP_Digest(bytes.data, bytes.size, digest.bytes, NULL, EVP_sha256(), NULL) == 1);
    return digest;
}

Sha256 sha256_hmac(const Sha256 *key, Slice message)
{
    Sha256 digest;

    CHECK(HMAC(EVP_sha256(), key->bytes, DIGEST_SIZE, message.data, message.size, digest.bytes,
               NULL) != NULL);
    return digest;
}

bool base64_decode(Slice text, uint8_t *out, size_t size_max, size_t *size)
{
    Buffer bytes = {0};
    Buffer again = {0};

    if (text.size == 0 || text.size > size_max / 3 * 4 + 4 || !base64_parse(text, &bytes)) {
        buffer_free(&bytes);
        return false;
    }
    base64_format(buffer_slice(&bytes), &again);
    bool ok = bytes.size <= size_max && slice_equal(buffer_slice(&again), text);

    if (ok)
        memcpy(out, bytes.data, bytes.size);
    *size = bytes.size;
    buffer_free(&bytes);
    buffer_free(&again);
    return ok;
}

/* As in Postgres and its clients, a password that SASLprep refuses is taken byte for byte. */
static char *prepare_password(const char *password)
{
    char *prepared = NULL;

    if (text_is_utf8(slice_of_text(password)) &&
        stringprep_profile(password, &prepared, "SASLprep", STRINGPREP_NO_UNASSIGNED) ==
            STRINGPREP_OK &&
        prepared[0] != '\0')
        return prepared;
    free(prepared);
    return text_copy(password);
}

ScramSecret secret_from_password(const char *password)
{
    ScramSecret secret = {.iterations = ITERATIONS, .salt_size = SALT_SIZE};
    char *prepared = prepare_password(password);
    Sha256 salted;

    random_fill(secret.salt, SALT_SIZE);
    CHECK(PKCS5_PBKDF2_HMAC(prepared, -1, secret.salt, SALT_SIZE, ITERATIONS, EVP_sha256(),
                            DIGEST_SIZE, salted.bytes) == 1);
    free(prepared);
    Sha256 client_key = sha256_hmac(&salted, slice_of_text("Client Key"));
    secret.stored_key = sha256_of(sha256_slice(&client_key));
    secret.server_key = sha256_hmac(&salted, slice_of_text("Server Key"));
    return secret;
}

ScramSecret secret_mock(const ScramSecret *model, const char *name)
{
    static const ScramSecret usual = {.iterations = ITERATIONS, .salt_size = SALT_SIZE};
    ScramSecret mock = model != NULL ? *model : usual;
    /* A salt is public, so it must not be made with a key that signs anything else. */
    Sha256 key = sha256_hmac(&mock.server_key, slice_of_text("Mock Key"));
    Sha256 block = sha256_hmac(&key, slice_of_text(name));

    for (size_t at = 0; at < SALT_SIZE_MAX; at += DIGEST_SIZE) {
        memcpy(mock.salt + at, block.bytes, DIGEST_SIZE);
        block = sha256_of(sha256_slice(&block));
    }
    random_fill(&mock.stored_key, sizeof mock.stored_key);
    random_fill(&mock.server_key, sizeof mock.server_key);
    return mock;
}

/* The text up to `end`, which is passed over. Empty if there is no such end. */
static Slice take_part(const char **at, char end)
{
    const char *stop = strchr(*at, end);

    if (stop == NULL)
        return (Slice){0};
    Slice part = slice_make(*at, (size_t)(stop - *at));
    *at = stop + (end != '\0');
    return part;
}

static bool read_key(Slice text, Sha256 *out)
{
    size_t size;

    return base64_decode(text, out->bytes, DIGEST_SIZE, &size) && size == DIGEST_SIZE;
}

bool secret_parse(const char *text, ScramSecret *out)
{
    char *at_end;

    if (!text_starts_with(text, PREFIX))
        return false;
    long long iterations = strtoll(text + strlen(PREFIX), &at_end, 10);
    if (iterations < 1 || iterations > INT32_MAX || *at_end != ':')
        return false;
    const char *at = at_end + 1;
    *out = (ScramSecret){.iterations = (int32_t)iterations};
    return base64_decode(take_part(&at, '$'), out->salt, SALT_SIZE_MAX, &out->salt_size) &&
           read_key(take_part(&at, ':'), &out->stored_key) &&
           read_key(take_part(&at, '\0'), &out->server_key);
}

void secret_print(const ScramSecret *secret, Buffer *out)
{
    buffer_printf(out, PREFIX "%d:", secret->iterations);
    base64_format(slice_make(secret->salt, secret->salt_size), out);
    buffer_append_byte(out, '$');
    base64_format(sha256_slice(&secret->stored_key), out);
    buffer_append_byte(out, ':');
    base64_format(sha256_slice(&secret->server_key), out);
}
