/* What a column holds in place of a value that does not fit is as docs/types.md says. */
#include "source/postgres/audit/copy_binary.h"

#include <errno.h>
#include <math.h>

#include "base/memory.h"
#include "base/reader.h"

#define SIGNATURE "PGCOPY\n\377\r\n" /* and its NUL */
#define NULL_SIZE UINT32_MAX

#define MICROSECONDS_A_DAY INT64_C(86400000000)
#define YEAR_2000_US INT64_C(946684800000000)
#define YEAR_1_US INT64_C(-62135596800000000)
#define YEAR_10000_US INT64_C(253402300800000000)

enum {
    END_OF_ROWS = 0xFFFF,
    NUMERIC_POSITIVE = 0x0000,
    NUMERIC_NEGATIVE = 0x4000, /* the other signs are NaN and the infinities */
    NUMERIC_BASE = 10000,
    NUMERIC_BASE_DIGITS = 4,
    ARRAY_DIMENSIONS_MAX = 6,
};

/* A signed number of the size that is left. */
static int64_t take_integer(Reader *value)
{
    if (value->left == sizeof(int16_t))
        return (int16_t)reader_u16_be(value);
    return value->left == sizeof(int32_t) ? (int32_t)reader_u32_be(value)
                                          : (int64_t)reader_u64_be(value);
}

static Int128 power_of_ten(unsigned exponent)
{
    Int128 power = 1;

    for (; exponent >= NUMERIC_BASE_DIGITS; exponent -= NUMERIC_BASE_DIGITS)
        power *= NUMERIC_BASE;
    while (exponent-- > 0)
        power *= 10;
    return power;
}

static void put_whole(Column *out, Int128 number)
{
    bool is_decimal = out->type.kind == TYPE_DECIMAL;
    Int128 limit =
        is_decimal ? power_of_ten(out->type.precision) : (Int128)1 << (out->width * 8 - 1);

    if (number >= limit || number < -limit + is_decimal)
        column_append_absent(out, VALUE_NULL);
    else
        column_append_fixed(out, &number, out->width);
}

/* Adds `digit` times ten to the `exponent`. False once the sum is too large for any column. */
static bool add_digit(Int128 *sum, unsigned digit, int exponent)
{
    const Int128 term_max = (Int128)INT64_C(1000000000000000000) * UINT64_C(10000000000000000000);
    Int128 term = digit;

    for (; exponent < 0 && term != 0; exponent++)
        term = (unsigned)term / 10;
    for (; exponent > 0 && term != 0; exponent--) {
        if (term >= term_max)
            return false;
        term *= 10;
    }
    return !__builtin_add_overflow(*sum, term, sum);
}

static void put_numeric(Reader *value, Column *out)
{
    unsigned count = reader_u16_be(value);
    int weight = (int16_t)reader_u16_be(value);
    unsigned sign = reader_u16_be(value);
    bool fits = sign == NUMERIC_POSITIVE || sign == NUMERIC_NEGATIVE;
    Int128 size = 0;

    (void)reader_u16_be(value); /* how many decimals it prints */
    for (; count > 0 && !value->failed; count--, weight--) {
        unsigned digit = reader_u16_be(value);

        if (digit >= NUMERIC_BASE)
            reader_fail(value);
        fits = fits && add_digit(&size, digit, weight * NUMERIC_BASE_DIGITS + out->type.scale);
    }
    if (fits)
        put_whole(out, sign == NUMERIC_NEGATIVE ? -size : size);
    else
        column_append_absent(out, VALUE_NULL);
}

static double take_float(Reader *value)
{
    bool is_narrow = value->left == sizeof(float);
    int64_t bits = take_integer(value);
    float narrow;
    double wide;

    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return is_narrow ? narrow : wide;
}

/* For a float column, `number` is one that a float holds. */
static void put_float(Column *out, double number)
{
    float narrow = out->type.kind == TYPE_FLOAT ? (float)number : 0;

    if (out->type.kind == TYPE_FLOAT)
        column_append_fixed(out, &narrow, sizeof narrow);
    else
        column_append_fixed(out, &number, sizeof number);
}

static void put_spelled_float(BinaryCopy *copy, Slice spelling, Column *out)
{
    copy->scratch.size = 0;
    buffer_append_slice(&copy->scratch, spelling);
    const char *text = buffer_text(&copy->scratch);

    errno = 0;
    double number = out->type.kind == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL);

    if (errno == ERANGE && isinf(number))
        column_append_absent(out, VALUE_NULL);
    else
        put_float(out, number);
}

/* `count` is in units of `unit_us` since 2000, and `infinity` is the highest that its type has. */
static void put_moment(Column *out, int64_t count, int64_t unit_us, int64_t infinity)
{
    Int128 moment_us = (Int128)count * unit_us + YEAR_2000_US;

    if (count == infinity)
        moment_us = YEAR_10000_US - 1;
    else if (count == -infinity - 1)
        moment_us = YEAR_1_US;
    if (out->type.kind == TYPE_DATE)
        column_append_int32(
            out, (int32_t)(moment_us / MICROSECONDS_A_DAY - (moment_us % MICROSECONDS_A_DAY < 0)));
    else
        column_append_int64(out, (int64_t)MIN_OF(moment_us, INT64_MAX - 1));
}

static void put_time(Column *out, int64_t time_us)
{
    column_append_int64(out, time_us == MICROSECONDS_A_DAY ? time_us - 1 : time_us);
}

static void put_plain(BinaryCopy *copy, Wire wire, Reader *value, Column *out)
{
    switch (wire) {
    case WIRE_BOOL:
    case WIRE_UUID:
        reader_copy(value, buffer_extend(&out->values, out->width), out->width);
        buffer_append_byte(&out->states, VALUE_PRESENT);
        out->count++;
        break;
    case WIRE_INTEGER:
        put_whole(out, take_integer(value));
        break;
    case WIRE_NUMERIC:
        put_numeric(value, out);
        break;
    case WIRE_FLOAT:
        put_float(out, take_float(value));
        break;
    case WIRE_SPELLED_FLOAT:
        put_spelled_float(copy, reader_slice(value, value->left), out);
        break;
    case WIRE_DATE:
        put_moment(out, (int32_t)reader_u32_be(value), MICROSECONDS_A_DAY, INT32_MAX);
        break;
    case WIRE_TIMESTAMP:
        put_moment(out, (int64_t)reader_u64_be(value), 1, INT64_MAX);
        break;
    case WIRE_TIME:
        put_time(out, (int64_t)reader_u64_be(value));
        break;
    case WIRE_BYTES:
        column_append_bytes(out, reader_slice(value, value->left));
        break;
    case WIRE_TEXT:
        (void)encoding_append_utf8(copy->encoding, reader_slice(value, value->left), &out->values);
        column_end_value(out);
        break;
    }
}

static void take_value(BinaryCopy *copy, Wire wire, Reader *row, Column *out);

/* The elements follow each other whatever the dimensions are. */
static void put_list(BinaryCopy *copy, Wire wire, Reader *value, Column *out)
{
    uint32_t dimensions = reader_u32_be(value);

    (void)reader_u64_be(value); /* whether it has NULLs, and the elements' type */
    (void)reader_slice(value, dimensions * 2ULL * sizeof(uint32_t));
    if (dimensions > ARRAY_DIMENSIONS_MAX)
        reader_fail(value);
    while (value->left > 0)
        take_value(copy, wire, value, out->elements);
    column_end_value(out);
}

static void take_value(BinaryCopy *copy, Wire wire, Reader *row, Column *out)
{
    uint32_t size = reader_u32_be(row);

    if (size == NULL_SIZE) {
        column_append_absent(out, VALUE_NULL);
        return;
    }
    Reader value = reader_over(reader_slice(row, size));

    if (out->type.is_list)
        put_list(copy, wire, &value, out);
    else
        put_plain(copy, wire, &value, out);
    if (UNLIKELY(value.failed || value.left > 0))
        reader_fail(row);
}

static void take_header(Reader *message)
{
    Slice signature = reader_slice(message, sizeof SIGNATURE);
    uint32_t flags = reader_u32_be(message);

    (void)reader_slice(message, reader_u32_be(message));
    if (!slice_equal(signature, slice_make(SIGNATURE, sizeof SIGNATURE)) || flags != 0)
        reader_fail(message);
}

bool copy_binary_parse(BinaryCopy *copy, Slice message, Batch *rows, Error *err)
{
    Reader row = reader_over(message);

    if (!copy->has_begun)
        take_header(&row);
    copy->has_begun = true;
    size_t count = reader_u16_be(&row);

    if (copy->has_ended || (count != END_OF_ROWS && count != rows->column_count))
        reader_fail(&row);
    copy->has_ended = count == END_OF_ROWS;
    for (size_t i = 0; !copy->has_ended && !row.failed && i < count; i++)
        take_value(copy, copy->wires[i], &row, &rows->columns[i]);
    if (UNLIKELY(row.failed || row.left > 0)) {
        error_set(err, ERROR_FATAL, "the server sent a malformed row of a binary COPY");
        return error_hint(err,
                          "connect straight to Postgres 14 or later, with no proxy in between");
    }
    if (!copy->has_ended)
        batch_end_row(rows);
    return true;
}
