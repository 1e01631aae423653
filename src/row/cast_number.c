/* Casts among booleans, integers, decimals and floats, and from text to those. */
#include <math.h>

#include "base/scan.h"
#include "row/cast_parts.h"
#include "row/column_number.h"
#include "row/number_text.h"
#include "row/print.h"

enum {
    NUMBER_TEXT_SIZE = 64 /* more than print.h ever reserves */
};

Int128 cast_whole_of(const Column *column, size_t row)
{
    Int128 value;

    if (column->type.kind == TYPE_BOOLEAN)
        return column->values.data[row];
    if (column->width < sizeof value)
        return column->width == sizeof(int32_t) ? column_int32(column, row)
                                                : column_int64(column, row);
    memcpy(&value, column->values.data + row * sizeof value, sizeof value);
    return value;
}

double cast_real_of(const Column *column, size_t row)
{
    float narrow;
    double wide;

    if (column->type.kind == TYPE_FLOAT) {
        memcpy(&narrow, column->values.data + row * sizeof narrow, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, column->values.data + row * sizeof wide, sizeof wide);
    return wide;
}

static Fit append_boolean(Column *to, bool value, bool is_exact)
{
    column_append_fixed(to, &(uint8_t){value}, 1);
    return cast_fit(is_exact);
}

static Fit append_whole(Column *to, Int128 value, bool is_exact)
{
    TypeKind kind = to->type.kind;

    if (kind == TYPE_BOOLEAN)
        return append_boolean(to, value != 0, is_exact && (value == 0 || value == 1));
    Int128 highest = kind == TYPE_INT    ? INT32_MAX
                     : kind == TYPE_LONG ? INT64_MAX
                                         : (Int128)number_power_of_ten(to->type.precision) - 1;

    if (value > highest || value < -highest - (kind != TYPE_DECIMAL))
        return cast_refuse(to);
    column_append_whole(to, value);
    return cast_fit(is_exact);
}

/* Returns what the column holds. */
static double append_real(Column *to, double value)
{
    column_append_real(to, value);
    return cast_real_of(to, to->count - 1);
}

static Fit append_number(Column *to, const NumberText *number)
{
    Uint128 size;
    bool is_exact;

    if (type_kind_is_real(to->type.kind)) {
        double held = append_real(to, to->type.kind == TYPE_FLOAT ? number_text_to_float(number)
                                                                  : number_text_to_double(number));

        return cast_fit(number->kind != NUMBER_FINITE ||
                        (isfinite(held) && (held != 0 || number->digit_count == 0)));
    }
    if (number->kind != NUMBER_FINITE ||
        !number_text_scale(number, to->type.scale, &size, &is_exact))
        return cast_refuse(to);
    return append_whole(to, number->is_negative ? -(Int128)size : (Int128)size, is_exact);
}

Fit cast_number_text(Column *to, Slice text)
{
    static const char *const words[][2] = {
        {"false", "true"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}, {"off", "on"}};
    NumberText number;

    if (LIKELY(number_text_parse(text, &number)))
        return append_number(to, &number);
    for (size_t i = 0; to->type.kind == TYPE_BOOLEAN && i < COUNT_OF(words); i++)
        for (size_t value = 0; value < 2; value++)
            if (ascii_spells(text, words[i][value]))
                return append_boolean(to, value, true);
    return cast_refuse(to);
}

/* A float counts as its shortest digits, so that 0.1 is a decimal with one. */
static Fit cast_by_digits(Column *to, const Column *from, size_t row)
{
    uint8_t room[NUMBER_TEXT_SIZE];
    Buffer text = {.data = room, .capacity = sizeof room};

    cast_format(from, row, &text);
    return cast_number_text(to, buffer_slice(&text));
}

static Fit append_shifted(Column *to, Int128 value, size_t shift)
{
    Int128 limit = (Int128)number_power_of_ten(DECIMAL_PRECISION_MAX - shift);

    if (value >= limit || value <= -limit)
        return cast_refuse(to);
    return append_whole(to, value * (Int128)number_power_of_ten(shift), true);
}

Fit cast_integer(Column *to, int64_t value)
{
    if (type_kind_is_real(to->type.kind))
        return cast_fit((Int128)append_real(to, (double)value) == value);
    return append_shifted(to, value, to->type.scale);
}

static Fit cast_whole(Column *to, const Column *from, size_t row)
{
    Int128 value = cast_whole_of(from, row);

    if (from->type.kind != TYPE_DECIMAL)
        return cast_integer(to, (int64_t)value);
    if (type_kind_is_real(to->type.kind) || to->type.scale < from->type.scale)
        return cast_by_digits(to, from, row);
    return append_shifted(to, value, (size_t)(to->type.scale - from->type.scale));
}

Fit cast_number(Column *to, const Column *from, size_t row)
{
    if (!type_kind_is_real(from->type.kind))
        return cast_whole(to, from, row);
    if (!type_kind_is_real(to->type.kind))
        return cast_by_digits(to, from, row);
    double value = cast_real_of(from, row);
    double held = append_real(to, value);

    return cast_fit(!isinf(held) == !isinf(value) && (held == 0) == (value == 0));
}
