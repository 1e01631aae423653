/* Strings, binaries and booleans. */
#include "row/column_number.h"
#include "row/hex.h"
#include "source/postgres/value_decoders.h"

const char *value_decode_string(ValueContext *context, Slice text, Column *out)
{
    bool is_exact = encoding_append_utf8(context->encoding, text, &out->values);

    column_end_value(out);
    return is_exact ? NULL : REASON_BAD_BYTES;
}

const char *value_decode_bytea(Slice text, Column *out)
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

static bool is_boolean(Slice text)
{
    return text.size == 1 && (text.data[0] == 't' || text.data[0] == 'f');
}

const char *value_decode_boolean(Slice text, Column *out)
{
    if (UNLIKELY(!is_boolean(text)))
        return value_reject(out, REASON_NOT_BOOLEAN);
    uint8_t value = text.data[0] == 't';

    column_append_fixed(out, &value, sizeof value);
    return NULL;
}

const char *value_decode_boolean_as_integer(Slice text, Column *out)
{
    if (!is_boolean(text))
        return value_reject(out, REASON_NOT_BOOLEAN);
    column_append_whole(out, text.data[0] == 't');
    return NULL;
}
