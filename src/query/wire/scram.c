#include "query/wire/scram.h"

#include <openssl/crypto.h>

#include "base/random.h"
#include "base/text.h"
#include "codec/base64.h"

#define BINDING_FLAG "p=tls-server-end-point"

enum {
    NONCE_SIZE = 18
};

static bool malformed(const char *why, SqlError *err)
{
    return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "malformed SCRAM message: %s", why);
}

static bool read_text(Scram *scram, Slice message, const char **out, SqlError *err)
{
    *out = arena_slice_text(scram->arena, message);
    return strlen(*out) == message.size || malformed("it holds a zero byte", err);
}

/* The text up to the next comma, which is passed over. */
static Slice take_field(const char **at)
{
    Slice field = slice_make(*at, strcspn(*at, ","));

    *at += field.size + ((*at)[field.size] == ',');
    return field;
}

static const char *base64_text(Arena *arena, Slice first, Slice second)
{
    Buffer bytes = {0};
    Buffer text = {0};

    buffer_append_slice(&bytes, first);
    buffer_append_slice(&bytes, second);
    base64_format(buffer_slice(&bytes), &text);
    const char *copy = arena_slice_text(arena, buffer_slice(&text));
    buffer_free(&bytes);
    buffer_free(&text);
    return copy;
}

/* "y" says that the client could bind, and believes that we cannot. If we can, someone between us
 * has taken the offer out. */
static bool check_binding(const Scram *scram, const char *mechanism, Slice flag, SqlError *err)
{
    bool can_bind = scram->certificate_hash.size > 0;

    if (can_bind && text_equal(mechanism, SCRAM_BOUND))
        return slice_is(flag, BINDING_FLAG) || malformed("it does not bind the channel", err);
    if (!text_equal(mechanism, SCRAM_PLAIN))
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                        "client selected an invalid SASL authentication mechanism");
    if (slice_is(flag, "y") && can_bind)
        return sql_fail(err, SQLSTATE_INVALID_AUTHORIZATION,
                        "SCRAM channel binding negotiation error");
    return slice_is(flag, "n") || slice_is(flag, "y") ||
           malformed("its channel binding does not fit the mechanism", err);
}

static bool read_nonce(Scram *scram, const char *at, SqlError *err)
{
    uint8_t ours[NONCE_SIZE];

    if (!text_starts_with(at, "n="))
        return malformed("it lacks the user", err);
    (void)take_field(&at);
    if (!text_starts_with(at, "r="))
        return malformed("it lacks the nonce", err);
    Slice theirs = take_field(&at);

    for (size_t i = 0; i < theirs.size; i++)
        if (theirs.data[i] <= ' ' || theirs.data[i] > '~')
            return malformed("its nonce is not printable", err);
    random_fill(ours, sizeof ours);
    scram->nonce =
        arena_printf(scram->arena, "%s%s", arena_slice_text(scram->arena, theirs),
                     base64_text(scram->arena, slice_make(ours, sizeof ours), (Slice){0}));
    return true;
}

bool scram_first(Scram *scram, const char *mechanism, Slice message, Buffer *out, SqlError *err)
{
    Arena *arena = scram->arena;
    const char *text;

    if (!read_text(scram, message, &text, err))
        return false;
    const char *bare = text;
    Slice flag = take_field(&bare);

    if (!check_binding(scram, mechanism, flag, err))
        return false;
    if (take_field(&bare).size > 0 || text_starts_with(bare, "m="))
        return sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                        "SCRAM's authorization identities and extensions are not supported");
    if (!read_nonce(scram, bare, err))
        return false;
    Slice header = slice_make(text, (size_t)(bare - text));
    Slice binding = slice_is(flag, BINDING_FLAG) ? scram->certificate_hash : (Slice){0};
    Slice salt = slice_make(scram->secret.salt, scram->secret.salt_size);
    const char *answer =
        arena_printf(arena, "%s,s=%s,i=%d", scram->nonce, base64_text(arena, salt, (Slice){0}),
                     scram->secret.iterations);

    scram->final_start = arena_printf(arena, "c=%s,", base64_text(arena, header, binding));
    scram->transcript = arena_printf(arena, "%s,%s", bare, answer);
    buffer_append_text(out, answer);
    return true;
}

static bool proves(const ScramSecret *secret, Slice transcript, Sha256 proof)
{
    Sha256 signature = sha256_hmac(&secret->stored_key, transcript);

    for (size_t i = 0; i < DIGEST_SIZE; i++)
        proof.bytes[i] ^= signature.bytes[i];
    Sha256 stored_key = sha256_of(sha256_slice(&proof));
    return CRYPTO_memcmp(&stored_key, &secret->stored_key, sizeof stored_key) == 0;
}

bool scram_final(Scram *scram, Slice message, Buffer *out, SqlError *err)
{
    const char *text;
    Sha256 proof;
    size_t size;

    if (!read_text(scram, message, &text, err))
        return false;
    if (!text_starts_with(text, scram->final_start))
        return sql_fail(err, SQLSTATE_INVALID_AUTHORIZATION, "SCRAM channel binding check failed");
    const char *at = text + strlen(scram->final_start);
    const char *last = strrchr(text, ',');

    if (!slice_is(take_field(&at), scram->nonce))
        return malformed("its nonce does not match", err);
    if (!text_starts_with(last, ",p=") ||
        !base64_decode(slice_of_text(last + strlen(",p=")), proof.bytes, DIGEST_SIZE, &size) ||
        size != DIGEST_SIZE)
        return malformed("it does not end with a proof", err);
    Slice transcript = slice_of_text(
        arena_printf(scram->arena, "%s,%.*s", scram->transcript, (int)(last - text), text));

    if (!proves(&scram->secret, transcript, proof))
        return sql_fail(err, SQLSTATE_INVALID_PASSWORD, "password authentication failed");
    Sha256 signature = sha256_hmac(&scram->secret.server_key, transcript);

    buffer_append_text(out, "v=");
    base64_format(sha256_slice(&signature), out);
    return true;
}
