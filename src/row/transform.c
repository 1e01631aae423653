#include "row/transform.h"

#include "row/calendar.h"

enum {
    FIRST_YEAR = 1970
};

static const char *const names[] = {
    [TRANSFORM_IDENTITY] = "identity", [TRANSFORM_YEAR] = "year", [TRANSFORM_MONTH] = "month",
    [TRANSFORM_DAY] = "day",           [TRANSFORM_HOUR] = "hour", [TRANSFORM_BUCKET] = "bucket",
    [TRANSFORM_TRUNCATE] = "truncate", [TRANSFORM_VOID] = "void",
};

static bool has_bytes(TypeKind kind)
{
    return kind == TYPE_STRING || kind == TYPE_BINARY || kind == TYPE_UUID;
}

static bool is_instant(TypeKind kind)
{
    return kind == TYPE_TIMESTAMP || kind == TYPE_TIMESTAMPTZ;
}

static void copy_value(const Column *column, size_t row, void *out, size_t size)
{
    memcpy(out, column->values.data + row * size, size);
}

static double real_at(const Column *column, size_t row)
{
    float narrow;
    double wide;

    if (column->type.kind == TYPE_DOUBLE) {
        copy_value(column, row, &wide, sizeof wide);
        return wide;
    }
    copy_value(column, row, &narrow, sizeof narrow);
    return narrow;
}

static Int128 number_at(const Column *column, size_t row)
{
    Int128 wide;

    switch (column->width) {
    case sizeof(uint8_t):
        return column->values.data[row];
    case sizeof(int32_t):
        return column_int32(column, row);
    case sizeof(int64_t):
        return column_int64(column, row);
    default:
        copy_value(column, row, &wide, sizeof wide);
        return wide;
    }
}

Scalar scalar_at(const Column *column, size_t row)
{
    if (column_state(column, row) != VALUE_PRESENT)
        return (Scalar){.is_null = true};
    if (has_bytes(column->type.kind))
        return (Scalar){.bytes = column_bytes(column, row)};
    if (type_kind_is_real(column->type.kind))
        return (Scalar){.real = real_at(column, row)};
    return (Scalar){.number = number_at(column, row)};
}

const char *transform_name(TransformKind kind)
{
    return names[kind];
}

bool transform_fits(Transform transform, Type source)
{
    TypeKind kind = source.kind;

    if (!type_is_primitive(source))
        return false;
    switch (transform.kind) {
    case TRANSFORM_YEAR:
    case TRANSFORM_MONTH:
    case TRANSFORM_DAY:
        return kind == TYPE_DATE || is_instant(kind);
    case TRANSFORM_HOUR:
        return is_instant(kind);
    case TRANSFORM_BUCKET:
        return kind != TYPE_BOOLEAN && !type_kind_is_real(kind);
    case TRANSFORM_TRUNCATE:
        return kind == TYPE_INT || kind == TYPE_LONG || kind == TYPE_DECIMAL ||
               kind == TYPE_STRING || kind == TYPE_BINARY;
    default:
        return true;
    }
}

Type transform_result(Transform transform, Type source)
{
    switch (transform.kind) {
    case TRANSFORM_IDENTITY:
    case TRANSFORM_TRUNCATE:
    case TRANSFORM_VOID:
        return source;
    case TRANSFORM_DAY:
        return (Type){.kind = TYPE_DATE};
    default:
        return (Type){.kind = TYPE_INT};
    }
}

static uint32_t rotate(uint32_t value, unsigned bits)
{
    return value << bits | value >> (32 - bits);
}

static uint32_t scramble(uint32_t word)
{
    return rotate(word * 0xCC9E2D51U, 15) * 0x1B873593U;
}

/* MurmurHash3 of 32 bits, with seed 0. */
static uint32_t murmur(Slice bytes)
{
    size_t whole = bytes.size / 4 * 4;
    uint32_t hash = 0;
    uint32_t word = 0;

    for (size_t at = 0; at < whole; at += 4) {
        memcpy(&word, bytes.data + at, sizeof word);
        hash = rotate(hash ^ scramble(word), 13) * 5 + 0xE6546B64U;
    }
    word = 0;
    for (size_t at = bytes.size; at > whole; at--)
        word = word << 8 | bytes.data[at - 1];
    hash ^= scramble(word) ^ (uint32_t)bytes.size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return hash ^ hash >> 16;
}

Slice scalar_decimal_bytes(Int128 number, uint8_t out[sizeof(Int128)])
{
    size_t size = 1;

    while (size < sizeof number && number >> (8 * size - 1) != 0 && number >> (8 * size - 1) != -1)
        size++;
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)(number >> (8 * (size - 1 - i)));
    return slice_make(out, size);
}

static uint32_t hash_of(Type source, Scalar value)
{
    uint8_t decimal[sizeof(Int128)];
    int64_t number = (int64_t)value.number;

    if (has_bytes(source.kind))
        return murmur(value.bytes);
    if (source.kind == TYPE_DECIMAL)
        return murmur(scalar_decimal_bytes(value.number, decimal));
    return murmur(slice_make(&number, sizeof number));
}

static Slice first_characters(Slice text, size_t count)
{
    size_t size = 0;

    while (size < text.size && ((text.data[size] & 0xC0) == 0x80 || count-- > 0))
        size++;
    return slice_make(text.data, size);
}

/* The least integers wrap around, as they do in Java. */
static Scalar truncated(Type source, Scalar value, int32_t width)
{
    if (source.kind == TYPE_STRING)
        return (Scalar){.bytes = first_characters(value.bytes, (size_t)width)};
    if (source.kind == TYPE_BINARY)
        return (Scalar){.bytes = {value.bytes.data, MIN_OF(value.bytes.size, (size_t)width)}};
    Int128 floor = value.number - (value.number % width + width) % width;

    if (source.kind == TYPE_INT)
        return (Scalar){.number = (int32_t)floor};
    return (Scalar){.number = source.kind == TYPE_LONG ? (int64_t)floor : floor};
}

static int64_t period_of(TransformKind kind, Type source, int64_t time)
{
    if (kind == TRANSFORM_HOUR)
        return floor_divide(time, HOUR_US);
    int64_t days = source.kind == TYPE_DATE ? time : floor_divide(time, DAY_US);

    if (kind == TRANSFORM_DAY)
        return days;
    CalendarDate date = calendar_date(days);
    int64_t years = date.year - FIRST_YEAR;

    return kind == TRANSFORM_YEAR ? years : years * 12 + date.month - 1;
}

Scalar transform_apply(Transform transform, Type source, Scalar value)
{
    if (value.is_null || transform.kind == TRANSFORM_IDENTITY)
        return value;
    switch (transform.kind) {
    case TRANSFORM_VOID:
        return (Scalar){.is_null = true};
    case TRANSFORM_BUCKET:
        return (Scalar){.number = (hash_of(source, value) & INT32_MAX) % (uint32_t)transform.width};
    case TRANSFORM_TRUNCATE:
        return truncated(source, value, transform.width);
    default:
        return (Scalar){.number =
                            (int32_t)period_of(transform.kind, source, (int64_t)value.number)};
    }
}
