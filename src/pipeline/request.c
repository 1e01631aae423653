#include "pipeline/request.h"

#include <jansson.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <xxhash.h>

#include "row/hex.h"

/* The body is JSON, and follows its signature in hex. */
#define BODY_LAYOUT "{si ss ss* ss* ss*}"
#define BODY_PATTERN "{si ss s?s s?s s?s!}"

enum {
    LAYOUT_VERSION = 1,
    SIGNATURE_DIGITS = 2 * SHA256_DIGEST_LENGTH,
};

static void append_signature(Buffer *out, const char *key, const char *body)
{
    uint8_t signature[SHA256_DIGEST_LENGTH];

    CHECK(HMAC(EVP_sha256(), key, (int)strlen(key), (const uint8_t *)body, strlen(body), signature,
               NULL) != NULL);
    hex_append(out, slice_make(signature, sizeof signature));
}

const char *request_format(const Request *request, const char *key, Arena *arena)
{
    json_t *json = memory_require(json_pack(BODY_LAYOUT, "version", LAYOUT_VERSION, "position",
                                            request->position, "namespace", request->table.space,
                                            "name", request->table.name, "asker", request->asker));
    char *body = memory_require(json_dumps(json, JSON_COMPACT | JSON_ENSURE_ASCII));
    Buffer signature = {0};

    append_signature(&signature, key, body);
    const char *message = arena_printf(arena, "%s%s", buffer_text(&signature), body);

    buffer_free(&signature);
    free(body);
    json_decref(json);
    return message;
}

static bool is_signed(const char *message, const char *key)
{
    Buffer signature = {0};

    if (strlen(message) < SIGNATURE_DIGITS)
        return false;
    append_signature(&signature, key, message + SIGNATURE_DIGITS);
    bool is_same = CRYPTO_memcmp(signature.data, message, SIGNATURE_DIGITS) == 0;

    buffer_free(&signature);
    return is_same;
}

bool request_parse(const char *message, const char *key, Arena *arena, Request *out)
{
    json_t *json = is_signed(message, key) ? json_loads(message + SIGNATURE_DIGITS, 0, NULL) : NULL;
    const char *position;
    const char *asker = NULL;
    TableName table = {0};
    int version;
    bool ok = json_unpack(json, BODY_PATTERN, "version", &version, "position", &position,
                          "namespace", &table.space, "name", &table.name, "asker", &asker) == 0 &&
              version == LAYOUT_VERSION && (table.space == NULL) == (table.name == NULL);

    *out = (Request){.position = ok ? arena_text(arena, position) : NULL};
    if (ok && table.name != NULL)
        out->table = (TableName){arena_text(arena, table.space), arena_text(arena, table.name)};
    if (ok && asker != NULL)
        out->asker = arena_text(arena, asker);
    json_decref(json);
    return ok;
}

uint64_t request_id(const char *message)
{
    return XXH3_64bits(message, strlen(message));
}
