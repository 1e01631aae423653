/* Values that come from or go to floating point.
 *
 * A database prints a float with digits that identify it, so the nearest value is the one that it
 * holds. Any other number is exact in a float only if the float prints as that number. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "row/column_number.h"
#include "row/number_text.h"
#include "source/text_value.h"

enum {
    PRINTED_SIZE = 64
};

/* A double holds every float, so both travel as doubles here. */
static double nearest(const NumberText *number, TypeKind kind)
{
    return kind == TYPE_FLOAT ? number_text_to_float(number) : number_text_to_double(number);
}

/* Returns NULL if `*value` is worth keeping, or else the reason. */
static const char *parse_nearest(Slice text, TypeKind kind, NumberText *number, double *value)
{
    if (!number_text_parse(text, number))
        return REASON_NOT_NUMBER;
    *value = nearest(number, kind);
    return number->kind == NUMBER_FINITE && isinf(*value) ? REASON_NUMBER_RANGE : NULL;
}

static const char *decode_float(Slice text, TypeKind source, Column *out)
{
    NumberText number;
    double value;
    const char *reason = parse_nearest(text, source, &number, &value);

    if (reason != NULL)
        return value_reject(out, reason);
    column_append_real(out, value);
    return NULL;
}

const char *text_value_float4(Slice text, Column *out)
{
    return decode_float(text, TYPE_FLOAT, out);
}

const char *text_value_float8(Slice text, Column *out)
{
    return decode_float(text, TYPE_DOUBLE, out);
}

static const char *decode_float_as_integer(Slice text, TypeKind source, Column *out)
{
    double limit = out->type.kind == TYPE_INT ? -(double)INT32_MIN : -(double)INT64_MIN;
    NumberText number;
    double value;
    const char *reason = parse_nearest(text, source, &number, &value);

    if (reason != NULL)
        return value_reject(out, reason);
    if (number.kind != NUMBER_FINITE)
        return value_reject(out, REASON_NOT_FINITE);

    double whole = round(value);
    if (whole < -limit || whole >= limit)
        return value_reject(out, REASON_NUMBER_RANGE);
    if (out->type.kind == TYPE_INT)
        column_append_int32(out, (int32_t)whole);
    else
        column_append_int64(out, (int64_t)whole);
    return whole == value ? NULL : REASON_ROUNDED;
}

const char *text_value_float4_as_integer(Slice text, Column *out)
{
    return decode_float_as_integer(text, TYPE_FLOAT, out);
}

const char *text_value_float8_as_integer(Slice text, Column *out)
{
    return decode_float_as_integer(text, TYPE_DOUBLE, out);
}

/* `size` rounded to `count` digits, which borrow from `text`. */
static NumberText print_digits(double size, int count, char text[PRINTED_SIZE])
{
    NumberText printed;
    size_t kept = 0;

    (void)snprintf(text, PRINTED_SIZE, "%.*e", count - 1, size);
    for (size_t at = 0; text[at] != '\0'; at++) {
        if (strchr("0123456789e+-", text[at]) != NULL) /* the locale chooses the point */
            text[kept++] = text[at];
    }
    CHECK(number_text_parse(slice_make(text, kept), &printed));
    printed.exponent -= count - 1;
    return printed;
}

/* Whether `number` is the shortest that gives `value`. So no two numbers share an exact value. */
static bool prints_as(double value, TypeKind kind, const NumberText *number)
{
    int digits_safe = kind == TYPE_FLOAT ? FLT_DIG : DBL_DIG;
    int digits_max = kind == TYPE_FLOAT ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    double size = fabs(value);
    bool is_normal = size >= (kind == TYPE_FLOAT ? FLT_MIN : DBL_MIN);

    if (number->digit_count == 0 || (is_normal && number->digit_count <= (size_t)digits_safe))
        return true;
    if (size == 0 || number->digit_count > (size_t)digits_max)
        return false;
    for (int count = is_normal ? digits_safe : 1; count <= (int)number->digit_count; count++) {
        char text[PRINTED_SIZE];
        NumberText printed = print_digits(size, count, text);

        if (nearest(&printed, kind) == size)
            return printed.exponent == number->exponent &&
                   number_text_leading(&printed, printed.digit_count) ==
                       number_text_leading(number, number->digit_count);
    }
    return false;
}

/* An integer is exact if a cast gives it back, however the float prints. */
static bool casts_to(double value, const NumberText *number)
{
    Uint128 size;
    bool is_whole;

    return number->kind == NUMBER_FINITE && number_text_scale(number, 0, &size, &is_whole) &&
           is_whole && (Uint128)fabs(value) == size;
}

static const char *decode_as_float(Slice text, bool is_integer, Column *out)
{
    NumberText number;
    double value;
    const char *reason = parse_nearest(text, out->type.kind, &number, &value);

    if (reason != NULL)
        return value_reject(out, reason);
    column_append_real(out, value);
    bool is_exact =
        is_integer ? casts_to(value, &number) : prints_as(value, out->type.kind, &number);
    return is_exact ? NULL : REASON_ROUNDED;
}

const char *text_value_integer_as_float(Slice text, Column *out)
{
    return decode_as_float(text, true, out);
}

const char *text_value_number_as_float(Slice text, Column *out)
{
    return decode_as_float(text, false, out);
}
