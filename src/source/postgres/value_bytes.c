/* Strings, binaries and uuids. */
#include "row/hex.h"
#include "source/postgres/value_decoders.h"

enum {
    UUID_SIZE = 16,
    UUID_DIGITS = 2 * UUID_SIZE,
    UUID_DASHES = 4,
};

const char *value_decode_string(DECODE_PARAMETERS)
{
    bool is_exact = encoding_append_utf8(context->encoding, text, &out->values);

    column_end_value(out);
    return is_exact ? NULL : REASON_BAD_BYTES;
}

const char *value_decode_raw(DECODE_PARAMETERS)
{
    column_append_bytes(out, text);
    return NULL;
}

const char *value_decode_bytea(DECODE_PARAMETERS)
{
    if (text.size < 2 || text.size % 2 != 0 || text.data[0] != '\\' || text.data[1] != 'x')
        return value_reject(out, REASON_NOT_HEX);
    size_t size = text.size / 2 - 1;

    if (!hex_parse(text.data + 2, size, buffer_reserve(&out->values, size)))
        return value_reject(out, REASON_NOT_HEX);
    out->values.size += size;
    column_end_value(out);
    return NULL;
}

/* 32 digits, with all of the usual dashes or none. */
static bool parse_uuid(Slice text, uint8_t out[UUID_SIZE])
{
    static const uint8_t group_sizes[UUID_DASHES + 1] = {4, 2, 2, 2, 6};
    const uint8_t *next = text.data;

    if (text.size != UUID_DIGITS + UUID_DASHES)
        return text.size == UUID_DIGITS && hex_parse(next, UUID_SIZE, out);
    for (size_t i = 0; i < COUNT_OF(group_sizes); i++) {
        if ((i > 0 && *next++ != '-') || !hex_parse(next, group_sizes[i], out))
            return false;
        next += 2 * group_sizes[i];
        out += group_sizes[i];
    }
    return true;
}

const char *value_decode_uuid(DECODE_PARAMETERS)
{
    uint8_t uuid[UUID_SIZE];

    while (text.size > 0 && text.data[text.size - 1] == ' ') /* char(n) pads */
        text.size--;
    if (!parse_uuid(text, uuid))
        return value_reject(out, REASON_NOT_UUID);
    column_append_fixed(out, uuid, sizeof uuid);
    return NULL;
}
