/* Booleans, integers and decimals. */
#include <stdlib.h>

#include "row/column_number.h"
#include "row/number_text.h"
#include "source/postgres/value_decoders.h"

enum {
    INT64_DIGITS = 18
};

static bool is_boolean(Slice text)
{
    return text.size == 1 && (text.data[0] == 't' || text.data[0] == 'f');
}

const char *value_decode_boolean(DECODE_PARAMETERS)
{
    if (UNLIKELY(!is_boolean(text)))
        return value_reject(out, REASON_NOT_BOOLEAN);
    uint8_t value = text.data[0] == 't';

    column_append_fixed(out, &value, sizeof value);
    return NULL;
}

const char *value_decode_boolean_as_integer(DECODE_PARAMETERS)
{
    if (!is_boolean(text))
        return value_reject(out, REASON_NOT_BOOLEAN);
    column_append_whole(out, text.data[0] == 't');
    return NULL;
}

static inline bool add_digits(const uint8_t *digits, size_t count, uint64_t *value)
{
    for (size_t i = 0; i < count; i++) {
        unsigned digit = digits[i] - (unsigned)'0';

        if (digit > 9)
            return false;
        *value = *value * 10 + digit;
    }
    return true;
}

/* The usual case: few digits, and exactly `scale` of them after a point. */
static inline bool parse_short(Slice text, size_t scale, int64_t *out)
{
    size_t sign_size = text.size > 0 && text.data[0] == '-';
    size_t fraction_size = scale > 0 ? 1 + scale : 0;
    uint64_t size = 0;

    if (text.size > INT64_DIGITS || text.size <= sign_size + fraction_size)
        return false;
    size_t point = text.size - fraction_size;

    if (!add_digits(text.data + sign_size, point - sign_size, &size))
        return false;
    if (scale > 0 && (text.data[point] != '.' || !add_digits(text.data + point + 1, scale, &size)))
        return false;
    *out = sign_size > 0 ? -(int64_t)size : (int64_t)size;
    return true;
}

static const char *decode_any(Slice text, Int128 lowest, Int128 highest, Column *out)
{
    NumberText number;
    Uint128 size;
    bool is_exact;

    if (!number_text_parse(text, &number))
        return value_reject(out, REASON_NOT_NUMBER);
    if (number.kind != NUMBER_FINITE)
        return value_reject(out, REASON_NOT_FINITE);
    if (!number_text_scale(&number, out->type.scale, &size, &is_exact))
        return value_reject(out, REASON_NUMBER_RANGE);

    Int128 value = number.is_negative ? -(Int128)size : (Int128)size;
    if (value < lowest || value > highest)
        return value_reject(out, REASON_NUMBER_RANGE);
    column_append_whole(out, value);
    return is_exact ? NULL : REASON_ROUNDED;
}

const char *value_decode_integer(DECODE_PARAMETERS)
{
    int64_t highest = out->type.kind == TYPE_INT ? INT32_MAX : INT64_MAX;
    int64_t value;

    if (UNLIKELY(!parse_short(text, 0, &value) || llabs(value) > highest))
        return decode_any(text, -highest - 1, highest, out);
    column_append_whole(out, value);
    return NULL;
}

const char *value_decode_decimal(DECODE_PARAMETERS)
{
    Int128 highest = (Int128)number_power_of_ten(out->type.precision) - 1;
    int64_t value;

    if (UNLIKELY(!parse_short(text, out->type.scale, &value) || llabs(value) > highest))
        return decode_any(text, -highest, highest, out);
    column_append_whole(out, value);
    return NULL;
}
