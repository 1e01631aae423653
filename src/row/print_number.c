#include "row/number_text.h"
#include "row/print.h"

enum {
    UINT64_DIGITS = 19,
    DECIMAL_DIGITS_MAX = 39,
};

size_t digits_count(uint64_t value)
{
    size_t count = 1;

    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

void print_integer(Buffer *out, int64_t value)
{
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    size_t count = digits_count(size);
    uint8_t *next = buffer_extend(out, count + (value < 0));

    *next = '-';
    digits_write(next + (value < 0), size, count);
}

/* Writes at least `least` digits, and returns how many. */
static size_t write_wide(uint8_t *out, Uint128 size, size_t least)
{
    if (LIKELY(size <= UINT64_MAX)) {
        size_t count = digits_count((uint64_t)size);

        return (size_t)(digits_write(out, (uint64_t)size, MAX_OF(count, least)) - out);
    }
    Uint128 unit = number_power_of_ten(UINT64_DIGITS);
    size_t count = write_wide(out, size / unit, least - MIN_OF(least, UINT64_DIGITS));

    digits_write(out + count, (uint64_t)(size % unit), UINT64_DIGITS);
    return count + UINT64_DIGITS;
}

void print_decimal(Buffer *out, Int128 unscaled, unsigned scale)
{
    uint8_t *next = buffer_reserve(out, DECIMAL_DIGITS_MAX + sizeof "-.");

    CHECK(scale < DECIMAL_DIGITS_MAX);
    if (unscaled < 0)
        *next++ = '-';
    next += write_wide(next, unscaled < 0 ? -(Uint128)unscaled : (Uint128)unscaled, scale + 1);
    out->size = (size_t)(next - out->data) + (scale > 0);
    for (; scale > 0; scale--, next--)
        *next = next[-1];
    *next = '.';
}
