/* Integers and decimals. */
#include <stdlib.h>

#include "row/column_number.h"
#include "row/number_text.h"
#include "source/text_value.h"

enum {
    INT64_DIGITS = 18
};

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

const char *text_value_integer(Slice text, Column *out)
{
    int64_t highest = out->type.kind == TYPE_INT ? INT32_MAX : INT64_MAX;
    int64_t value;

    if (UNLIKELY(!parse_short(text, 0, &value) || llabs(value) > highest))
        return decode_any(text, -highest - 1, highest, out);
    column_append_whole(out, value);
    return NULL;
}

const char *text_value_decimal(Slice text, Column *out)
{
    Int128 highest = (Int128)number_power_of_ten(out->type.precision) - 1;
    int64_t value;

    if (UNLIKELY(!parse_short(text, out->type.scale, &value) || llabs(value) > highest))
        return decode_any(text, -highest, highest, out);
    column_append_whole(out, value);
    return NULL;
}
