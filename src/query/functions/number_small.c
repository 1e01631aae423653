#include "query/functions/number.h"

enum {
    WORD_DIGITS = 18
};

Int128 small_power_of_ten(int exponent)
{
    static const int64_t powers[WORD_DIGITS + 1] = {1,
                                                    10,
                                                    100,
                                                    1000,
                                                    10000,
                                                    100000,
                                                    1000000,
                                                    10000000,
                                                    100000000,
                                                    1000000000,
                                                    10000000000,
                                                    100000000000,
                                                    1000000000000,
                                                    10000000000000,
                                                    100000000000000,
                                                    1000000000000000,
                                                    10000000000000000,
                                                    100000000000000000,
                                                    1000000000000000000};
    Int128 power = 1;

    CHECK(exponent >= 0 && exponent <= SMALL_DIGITS_MAX);
    for (; exponent > WORD_DIGITS; exponent -= WORD_DIGITS)
        power *= powers[WORD_DIGITS];
    return power * powers[exponent];
}

bool small_read(Slice text, SmallNumber *out)
{
    if (text.size == 0 || text.size > SMALL_DIGITS_MAX)
        return false;
    size_t first = text.data[0] == '-';
    size_t point = text.size;
    Int128 units = 0;

    for (size_t at = first; at < text.size; at++) {
        unsigned digit = text.data[at] - (unsigned)'0';

        if (LIKELY(digit <= 9))
            units = units * 10 + digit;
        else if (text.data[at] == '.' && point == text.size)
            point = at;
        else
            return false;
    }
    out->units = first ? -units : units;
    out->scale = point == text.size ? 0 : (int)(text.size - point - 1);
    return text.size > first + (point < text.size);
}

static Uint128 magnitude_of(Int128 units)
{
    return units < 0 ? -(Uint128)units : (Uint128)units;
}

void small_write(SmallNumber value, Buffer *out)
{
    uint8_t digits[SMALL_DIGITS_MAX + 2];
    uint8_t *end = digits + sizeof digits;
    uint8_t *first = end;
    Uint128 rest = magnitude_of(value.units);

    while (rest > UINT64_MAX) {
        Uint128 high = rest / (Uint128)small_power_of_ten(WORD_DIGITS);
        uint64_t low = (uint64_t)(rest - high * (Uint128)small_power_of_ten(WORD_DIGITS));

        for (int i = 0; i < WORD_DIGITS; i++, low /= 10)
            *--first = (uint8_t)('0' + low % 10);
        rest = high;
    }
    for (uint64_t low = (uint64_t)rest; low > 0; low /= 10)
        *--first = (uint8_t)('0' + low % 10);

    size_t scale = (size_t)value.scale;
    size_t fraction = MIN_OF((size_t)(end - first), scale);
    size_t whole = (size_t)(end - first) - fraction;

    if (value.units < 0)
        buffer_append_byte(out, '-');
    if (whole == 0)
        buffer_append_byte(out, '0');
    buffer_append(out, first, whole);
    if (scale == 0)
        return;
    buffer_append_byte(out, '.');
    memset(buffer_extend(out, scale - fraction), '0', scale - fraction);
    buffer_append(out, first + whole, fraction);
}

bool small_widen(SmallNumber *value, int scale)
{
    int more = scale - value->scale;

    if (more == 0)
        return true;
    if (more > SMALL_DIGITS_MAX ||
        magnitude_of(value->units) >= (Uint128)small_power_of_ten(SMALL_DIGITS_MAX - more))
        return false;
    *value = (SmallNumber){value->units * small_power_of_ten(more), scale};
    return true;
}

bool small_add(SmallNumber a, SmallNumber b, SmallNumber *out)
{
    int scale = MAX_OF(a.scale, b.scale);
    Int128 sum;

    if (!small_widen(&a, scale) || !small_widen(&b, scale) ||
        __builtin_add_overflow(a.units, b.units, &sum))
        return false;
    *out = (SmallNumber){sum, scale};
    return true;
}

LeadingGroup small_leading_group(SmallNumber value)
{
    Uint128 magnitude = magnitude_of(value.units);
    int digits = 0;

    if (magnitude == 0)
        return (LeadingGroup){0};
    for (Uint128 power = 10; digits < SMALL_DIGITS_MAX && power <= magnitude; power *= 10)
        digits++;

    int exponent = digits - value.scale;
    int weight = (exponent - (exponent < 0 ? NUMBER_GROUP_DIGITS - 1 : 0)) / NUMBER_GROUP_DIGITS;
    int below = weight * NUMBER_GROUP_DIGITS + value.scale;

    if (below >= 0)
        return (LeadingGroup){weight, (int)(magnitude / (Uint128)small_power_of_ten(below))};
    return (LeadingGroup){weight, (int)(magnitude * (Uint128)small_power_of_ten(-below))};
}
