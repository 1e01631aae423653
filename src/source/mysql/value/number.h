/* Numbers as the server stores them, and as it prints them. */
#ifndef WALBERG_SOURCE_MYSQL_VALUE_NUMBER_H
#define WALBERG_SOURCE_MYSQL_VALUE_NUMBER_H

#include "base/buffer.h"
#include "row/decimal.h"

/* Of more than 8 bytes, these two give the lowest 8. */
static inline uint64_t my_little_endian(Slice bytes)
{
    uint64_t value = 0;

    for (size_t at = bytes.size; at-- > 0;)
        value = value << 8 | bytes.data[at];
    return value;
}

static inline uint64_t my_big_endian(Slice bytes)
{
    uint64_t value = 0;

    for (size_t at = 0; at < bytes.size; at++)
        value = value << 8 | bytes.data[at];
    return value;
}

/* Lowest byte first. */
static inline int64_t my_signed(Slice bytes)
{
    uint64_t sign = UINT64_C(1) << ((bytes.size * 8 - 1) & 63);

    return (int64_t)((my_little_endian(bytes) ^ sign) - sign);
}

void my_print_unsigned(Buffer *out, uint64_t value);

/* With the fewest digits that identify it. Fails unless it is finite. */
MUST_CHECK bool my_print_real(Buffer *out, double value, bool is_float);

/* Both fail if the bytes are no decimal of those digits. For the first they must fit the lake's. */
MUST_CHECK bool my_decimal_unpack(Slice bytes, DecimalDigits digits, Int128 *out);
MUST_CHECK bool my_decimal_print(Slice bytes, DecimalDigits digits, Buffer *out);

#endif
