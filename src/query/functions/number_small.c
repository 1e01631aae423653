#include "query/functions/number.h"

#include "row/print.h"

#define THREE_POWERS(first) (first), (first)*10, (first)*100
#define NINE_POWERS(first) \
    THREE_POWERS(first), THREE_POWERS((first)*1000), THREE_POWERS((first)*1000000)
#define E9 ((Int128)1000000000)

enum {
    WORD_DIGITS = 18
};

Int128 small_power_of_ten(int exponent)
{
    static const Int128 powers[SMALL_DIGITS_MAX + 1] = {
        NINE_POWERS((Int128)1), NINE_POWERS(E9), NINE_POWERS(E9 * E9), NINE_POWERS(E9 * E9 * E9),
        THREE_POWERS(E9 * E9 * E9 * E9)};

    CHECK(exponent >= 0 && exponent <= SMALL_DIGITS_MAX);
    return powers[exponent];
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

        first -= WORD_DIGITS;
        digits_write(first, low, WORD_DIGITS);
        rest = high;
    }
    size_t count = rest == 0 ? 0 : digits_count((uint64_t)rest);

    first -= count;
    digits_write(first, (uint64_t)rest, count);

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
    while (digits < SMALL_DIGITS_MAX && (Uint128)small_power_of_ten(digits + 1) <= magnitude)
        digits++;

    int exponent = digits - value.scale;
    int weight = (exponent - (exponent < 0 ? NUMBER_GROUP_DIGITS - 1 : 0)) / NUMBER_GROUP_DIGITS;
    int below = weight * NUMBER_GROUP_DIGITS + value.scale;

    if (below >= 0)
        return (LeadingGroup){weight, (int)(magnitude / (Uint128)small_power_of_ten(below))};
    return (LeadingGroup){weight, (int)(magnitude * (Uint128)small_power_of_ten(-below))};
}
