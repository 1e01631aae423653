/* Booleans, integers, floats and decimals. */
#include <inttypes.h>
#include <math.h>
#include <openssl/bn.h>

#include "base/scan.h"
#include "base/text.h"
#include "row/column_number.h"
#include "row/number_text.h"
#include "row/print.h"
#include "source/kafka/debezium/values.h"

/* As far as a numeric of Postgres goes. */
enum {
    SCALE_MAX = 16383,
    SCALE_MIN = -131072,
    UNSCALED_BYTES_MAX = 61300,
};

Fit debezium_read_boolean(READ_PARAMETERS)
{
    if (UNLIKELY(datum->kind != DATUM_BOOLEAN))
        return cast_refuse(out);
    uint8_t value = datum->boolean;

    column_append_fixed(out, &value, sizeof value);
    return FIT_EXACT;
}

Fit debezium_read_integer(READ_PARAMETERS)
{
    if (LIKELY(datum->kind == DATUM_INTEGER &&
               (out->type.kind == TYPE_LONG || datum->integer == (int32_t)datum->integer))) {
        column_append_whole(out, datum->integer);
        return FIT_EXACT;
    }
    return datum->kind == DATUM_NUMBER ? cast_append_text(out, datum->text) : cast_refuse(out);
}

bool debezium_real(const Datum *datum, TypeKind kind, double *out)
{
    NumberText number;

    if (datum->kind == DATUM_REAL || datum->kind == DATUM_INTEGER) {
        *out = datum->kind == DATUM_REAL ? datum->real : (double)datum->integer;
        return true;
    }
    if ((datum->kind != DATUM_NUMBER && datum->kind != DATUM_STRING) ||
        !number_text_parse(datum->text, &number))
        return false;
    *out = kind == TYPE_FLOAT ? number_text_to_float(&number) : number_text_to_double(&number);
    return number.kind != NUMBER_FINITE || (datum->kind == DATUM_NUMBER && isfinite(*out));
}

/* Java may print more digits than a float needs, so the nearest one is exact. */
Fit debezium_read_real(READ_PARAMETERS)
{
    double value;

    if (UNLIKELY(!debezium_real(datum, out->type.kind, &value)))
        return cast_refuse(out);
    column_append_real(out, value);
    return FIT_EXACT;
}

/* Turns the digits from `start` on, which have no zero in front, into a number with that scale. */
static Fit place_point(Column *out, size_t start, int64_t scale)
{
    Buffer *text = &out->values;
    size_t count = text->size - start;

    if (scale <= 0) {
        size_t zeroes = count == 0 ? 1 : (size_t)-scale;

        memset(buffer_extend(text, zeroes), '0', zeroes);
        return cast_end_written(out);
    }
    size_t fraction = MIN_OF(count, (size_t)scale);
    size_t inserted = count > fraction ? 1 : strlen("0.") + (size_t)scale - count;
    uint8_t *gap = buffer_extend(text, inserted) - fraction;

    memmove(gap + inserted, gap, fraction);
    memset(gap, '0', inserted);
    gap[count == fraction] = '.';
    return cast_end_written(out);
}

/* A number of JSON, written out as Postgres does: with no exponent, and its zeroes kept. */
static Fit append_plain(Column *out, Slice text)
{
    size_t sign_size = scan_sign(&text);
    Slice parts[2] = {scan_while(&text, ascii_is_digit)};
    uint64_t exponent = 0;
    bool is_small = false;

    if (scan_byte(&text, '.'))
        parts[1] = scan_while(&text, ascii_is_digit);
    if (scan_word(&text, "e")) {
        is_small = scan_sign(&text);
        if (!scan_unsigned(&text, INT32_MAX, &exponent))
            return cast_refuse(out);
    }
    int64_t scale = (int64_t)parts[1].size + (is_small ? (int64_t)exponent : -(int64_t)exponent);

    if (text.size > 0 || parts[0].size == 0 || scale < SCALE_MIN || scale > SCALE_MAX)
        return cast_refuse(out);
    while (scan_byte(&parts[0], '0') || (parts[0].size == 0 && scan_byte(&parts[1], '0')))
        continue;
    buffer_append(&out->values, "-", parts[0].size + parts[1].size > 0 ? sign_size : 0);
    size_t start = out->values.size;

    buffer_append_slice(&out->values, parts[0]);
    buffer_append_slice(&out->values, parts[1]);
    return place_point(out, start, scale);
}

static Fit append_spelled(Column *out, Slice text)
{
    return out->type.kind == TYPE_STRING ? append_plain(out, text) : cast_append_text(out, text);
}

/* For what does not go through 128 bits. */
static Fit append_long(Column *out, Slice bytes, int64_t scale)
{
    BIGNUM *number = memory_require(BN_bin2bn(bytes.data, (int)bytes.size, NULL));

    if (bytes.data[0] & 0x80) {
        BIGNUM *modulus = memory_require(BN_new());

        CHECK(BN_set_bit(modulus, (int)bytes.size * 8) && BN_sub(number, number, modulus));
        BN_free(modulus);
    }
    char *digits = memory_require(BN_bn2dec(number));
    char *text = text_format("%se%" PRId64, digits, -scale);
    Fit fit = append_spelled(out, slice_of_text(text));

    free(text);
    OPENSSL_free(digits);
    BN_free(number);
    return fit;
}

static Fit append_short_text(Column *out, Int128 value, int64_t scale)
{
    size_t start = out->values.size + (value < 0);

    if (value != 0)
        print_decimal(&out->values, value, 0);
    return place_point(out, start, scale);
}

/* Adds `shift` zeroes, which is no more than the precision. */
static inline Fit append_decimal(Column *out, Int128 value, size_t shift)
{
    Int128 limit = (Int128)number_power_of_ten(out->type.precision - shift);

    if (UNLIKELY(value >= limit || value <= -limit))
        return cast_refuse(out);
    column_append_whole(out, shift == 0 ? value : value * (Int128)number_power_of_ten(shift));
    return FIT_EXACT;
}

Fit debezium_append_unscaled(Column *out, Slice bytes, int64_t scale)
{
    bool is_text = out->type.kind == TYPE_STRING;

    if (UNLIKELY(bytes.size == 0 || bytes.size > UNSCALED_BYTES_MAX || scale < SCALE_MIN ||
                 scale > SCALE_MAX))
        return cast_refuse(out);
    int64_t shift = out->type.scale - scale;

    if (UNLIKELY(bytes.size > sizeof(Int128) ||
                 (!is_text && (shift < 0 || shift > out->type.precision))))
        return append_long(out, bytes, scale);
    Uint128 bits = bytes.data[0] & 0x80 ? ~(Uint128)0 : 0;

    for (size_t i = 0; i < bytes.size; i++)
        bits = bits << 8 | bytes.data[i];
    return is_text ? append_short_text(out, (Int128)bits, scale)
                   : append_decimal(out, (Int128)bits, (size_t)shift);
}

/* With decimal.format=NUMERIC it is a number of JSON. */
Fit debezium_read_decimal(READ_PARAMETERS)
{
    Slice bytes;

    if (LIKELY(debezium_bytes(datum, &out->values, 0, &bytes)))
        return debezium_append_unscaled(out, bytes, reading_of(field)->scale);
    if (datum->kind == DATUM_INTEGER)
        return out->type.kind == TYPE_STRING ? append_short_text(out, datum->integer, 0)
                                             : cast_integer(out, datum->integer);
    return datum->kind == DATUM_NUMBER ? append_spelled(out, datum->text) : cast_refuse(out);
}

Fit debezium_read_variable_decimal(READ_PARAMETERS)
{
    const Datum *scale = datum_member(datum, "scale");
    const Datum *value = datum_member(datum, "value");
    Slice bytes;

    if (!datum_is(scale, DATUM_INTEGER) || value == NULL ||
        !debezium_bytes(value, &out->values, 0, &bytes))
        return cast_refuse(out);
    return debezium_append_unscaled(out, bytes, scale->integer);
}

Fit debezium_read_spelled_decimal(READ_PARAMETERS)
{
    static const char *const specials[][2] = {
        {"NAN", "NaN"}, {"POSITIVE_INFINITY", "Infinity"}, {"NEGATIVE_INFINITY", "-Infinity"}};

    if (datum->kind != DATUM_STRING)
        return cast_refuse(out);
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        if (UNLIKELY(slice_is(datum->text, specials[i][0])))
            return cast_append_text(out, slice_of_text(specials[i][1]));
    }
    return append_spelled(out, datum->text);
}
