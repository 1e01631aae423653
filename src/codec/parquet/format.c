#include "codec/parquet/format.h"

PhysicalType parquet_physical_type(Type type)
{
    size_t width = type_width(type);

    if (type.kind == TYPE_FLOAT)
        return PHYSICAL_FLOAT;
    if (type.kind == TYPE_DOUBLE)
        return PHYSICAL_DOUBLE;
    switch (width) {
    case 0:
        return PHYSICAL_BYTE_ARRAY;
    case 1:
        return PHYSICAL_BOOLEAN;
    case sizeof(int32_t):
        return PHYSICAL_INT32;
    case sizeof(int64_t):
        return PHYSICAL_INT64;
    default:
        return PHYSICAL_FIXED;
    }
}

size_t parquet_fixed_length(Type type)
{
    /* Iceberg wants the fewest bytes that hold a decimal's digits. */
    static const uint8_t DIGITS_BY_LENGTH[] = {0,  2,  4,  6,  9,  11, 14, 16, 18,
                                               21, 23, 26, 28, 31, 33, 35, 38};
    size_t length = 1;

    if (type.kind != TYPE_DECIMAL)
        return type_width(type);
    CHECK(type.precision <= DECIMAL_PRECISION_MAX);
    while (DIGITS_BY_LENGTH[length] < type.precision)
        length++;
    return length;
}

static size_t pack_booleans(uint8_t *values, size_t count)
{
    /* Moves the lowest bit of each of eight bytes into the top byte. */
    const uint64_t GATHER = 0x0102040810204080;
    size_t size = 0;

    for (size_t at = 0; at < count; at += 8) {
        uint64_t word = 0;

        if (count - at >= 8)
            memcpy(&word, values + at, 8);
        else
            memcpy(&word, values + at, count - at);
        values[size++] = (uint8_t)(word * GATHER >> 56);
    }
    return size;
}

static size_t narrow_decimals(uint8_t *values, size_t count, size_t length)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t halves[2];

        memcpy(halves, values + i * sizeof halves, sizeof halves);
        uint64_t swapped[2] = {__builtin_bswap64(halves[1]), __builtin_bswap64(halves[0])};

        memcpy(values + i * length, (uint8_t *)swapped + sizeof swapped - length, length);
    }
    return count * length;
}

size_t parquet_make_plain(Type type, uint8_t *values, size_t count)
{
    size_t width = type_width(type);

    if (type.kind == TYPE_BOOLEAN)
        return pack_booleans(values, count);
    if (type.kind == TYPE_DECIMAL && width == sizeof(Int128))
        return narrow_decimals(values, count, parquet_fixed_length(type));
    return count * width;
}
