/* Strings, binaries and uuids. */
#include "row/hex.h"
#include "row/uuid_text.h"
#include "source/postgres/value_decoders.h"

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
const char *value_decode_uuid(DECODE_PARAMETERS)
{
    uint8_t uuid[UUID_SIZE];

    while (text.size > 0 && text.data[text.size - 1] == ' ') /* char(n) pads */
        text.size--;
    if (!uuid_text_parse(text, uuid))
        return value_reject(out, REASON_NOT_UUID);
    column_append_fixed(out, uuid, sizeof uuid);
    return NULL;
}
