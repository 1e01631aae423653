/* The text of values, as Postgres writes it. */
#ifndef WALBERG_ROW_PRINT_H
#define WALBERG_ROW_PRINT_H

#include "base/buffer.h"
#include "row/type.h"

/* Writes the last `count` digits of a number, with zeroes in front, and returns their end. */
static inline uint8_t *digits_write(uint8_t *out, uint64_t value, size_t count)
{
    static const char pairs[] = "0001020304050607080910111213141516171819"
                                "2021222324252627282930313233343536373839"
                                "4041424344454647484950515253545556575859"
                                "6061626364656667686970717273747576777879"
                                "8081828384858687888990919293949596979899";
    size_t left = count;

    for (; left >= 2; left -= 2, value /= 100)
        memcpy(out + left - 2, pairs + value % 100 * 2, 2);
    if (left > 0)
        out[0] = (uint8_t)('0' + value % 10);
    return out + count;
}

size_t digits_count(uint64_t value);
void print_integer(Buffer *out, int64_t value);
void print_decimal(Buffer *out, Int128 unscaled, unsigned scale);

enum {
    PRINT_SHORTEST = 1
};

/* With extra digits above 0, it is the shortest text that reads back the same. */
void print_float(Buffer *out, float value, int extra_digits);
void print_double(Buffer *out, double value, int extra_digits);

/* A number as digits times ten to the exponent. */
typedef struct {
    uint64_t digits;
    int exponent;
} Digits;

/* The fewest that read back as a finite `size` above 0, with no zero at their end. Unlike those
 * above, they may lie halfway to a neighbour, if that rounds to it. */
Digits digits_of_float(float size);
Digits digits_of_double(double size);

/* A key or a value of an hstore. */
void print_quoted(Buffer *out, Slice text);

#endif
