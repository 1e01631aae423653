#include "query/functions/numeric.h"

#include <stdio.h>
#include <stdlib.h>

bool fail_division_by_zero(SqlError *err)
{
    return sql_fail(err, SQLSTATE_DIVISION_BY_ZERO, "division by zero");
}

bool check_buckets(int64_t count, bool has_bounds, SqlError *err)
{
    if (count <= 0)
        return sql_fail(err, SQLSTATE_INVALID_BUCKET, "count must be greater than zero");
    return has_bounds ||
           sql_fail(err, SQLSTATE_INVALID_BUCKET,
                    "the bounds must be finite and differ, and the operand cannot be NaN");
}

static bool written(SmallNumber value, Buffer *out)
{
    small_write(value, out);
    return true;
}

static bool written_text(const char *text, Buffer *out)
{
    buffer_append_text(out, text);
    return true;
}

/* Applies `work` to the two numbers, and writes the first. */
static bool in_full(bool (*work)(Number *, Number *, SqlError *), Slice a, Slice b, Buffer *out,
                    SqlError *err)
{
    NUMBER(x);
    NUMBER(y);

    if (!number_read(a, &x, err) || !number_read(b, &y, err))
        return false;
    if (x.kind == NUMBER_NAN || y.kind == NUMBER_NAN)
        return written_text("NaN", out);
    return work(&x, &y, err) && number_write(&x, out, err);
}

bool numeric_normalize(Slice a, Buffer *out, SqlError *err)
{
    SmallNumber small;

    if (small_read(a, &small))
        return written(small, out);
    NUMBER(x);
    return number_read(a, &x, err) && number_write(&x, out, err);
}

bool numeric_negate(Slice a, Buffer *out, SqlError *err)
{
    return numeric_subtract(slice_of_text("0"), a, out, err);
}

bool numeric_trim_scale(Slice a, Buffer *out, SqlError *err)
{
    size_t start = out->size;

    if (!numeric_normalize(a, out, err))
        return false;
    if (memchr(out->data + start, '.', out->size - start) == NULL)
        return true;
    while (out->data[out->size - 1] == '0')
        out->size--;
    out->size -= out->data[out->size - 1] == '.';
    return true;
}

static bool add(Number *x, Number *y, SqlError *err)
{
    (void)err;
    number_add(x, y);
    return true;
}

bool numeric_add(Slice a, Slice b, Buffer *out, SqlError *err)
{
    SmallNumber x;
    SmallNumber y;

    if (small_read(a, &x) && small_read(b, &y) && small_add(x, y, &x))
        return written(x, out);
    return in_full(add, a, b, out, err);
}

static bool subtract(Number *x, Number *y, SqlError *err)
{
    mpz_neg(y->units, y->units);
    return add(x, y, err);
}

bool numeric_subtract(Slice a, Slice b, Buffer *out, SqlError *err)
{
    SmallNumber x;
    SmallNumber y;

    if (small_read(a, &x) && small_read(b, &y) &&
        small_add(x, (SmallNumber){-y.units, y.scale}, &x))
        return written(x, out);
    return in_full(subtract, a, b, out, err);
}

static bool multiply(Number *x, Number *y, SqlError *err)
{
    (void)err;
    number_multiply(x, y);
    number_rescale(x, MIN_OF(x->scale, NUMBER_SCALE_MAX), ROUND_NEAREST);
    return true;
}

bool numeric_multiply(Slice a, Slice b, Buffer *out, SqlError *err)
{
    SmallNumber x;
    SmallNumber y;

    if (a.size + b.size <= SMALL_DIGITS_MAX && small_read(a, &x) && small_read(b, &y))
        return written((SmallNumber){x.units * y.units, x.scale + y.scale}, out);
    return in_full(multiply, a, b, out, err);
}

static bool divide_to(Number *x, Number *y, int scale, Rounding rounding, SqlError *err)
{
    if (number_sign(y) == 0)
        return fail_division_by_zero(err);
    if (x->kind == NUMBER_INFINITE && y->kind == NUMBER_INFINITE)
        x->kind = NUMBER_NAN;
    else if (x->kind == NUMBER_INFINITE)
        number_multiply(x, y);
    else if (y->kind == NUMBER_INFINITE)
        number_set_small(x, (SmallNumber){0});
    else
        number_divide(x, y, scale, rounding);
    return true;
}

static bool divide(Number *x, Number *y, SqlError *err)
{
    int scale = number_quotient_scale(number_leading_group(x), number_leading_group(y),
                                      MAX_OF(x->scale, y->scale));

    return divide_to(x, y, scale, ROUND_NEAREST, err);
}

static Int128 small_quotient(Int128 dividend, Int128 divisor, Rounding rounding)
{
    Int128 quotient = dividend / divisor;
    Int128 rest = dividend - quotient * divisor;
    Int128 whole = divisor < 0 ? -divisor : divisor;
    int sign = (dividend < 0) == (divisor < 0) ? 1 : -1;

    rest = rest < 0 ? -rest : rest;
    if (rounding == ROUND_NEAREST)
        return quotient + (rest < whole - rest ? 0 : sign);
    return quotient + (rest != 0 && rounding == (sign > 0 ? ROUND_UP : ROUND_DOWN) ? sign : 0);
}

bool numeric_divide(Slice a, Slice b, Buffer *out, SqlError *err)
{
    SmallNumber x;
    SmallNumber y;

    if (small_read(a, &x) && small_read(b, &y) && y.units != 0) {
        int scale = number_quotient_scale(small_leading_group(x), small_leading_group(y),
                                          MAX_OF(x.scale, y.scale));

        if (small_widen(&x, scale + y.scale))
            return written((SmallNumber){small_quotient(x.units, y.units, ROUND_NEAREST), scale},
                           out);
    }
    return in_full(divide, a, b, out, err);
}

static bool divide_whole(Number *x, Number *y, SqlError *err)
{
    return divide_to(x, y, 0, ROUND_TO_ZERO, err);
}

bool numeric_divide_whole(Slice a, Slice b, Buffer *out, SqlError *err)
{
    return in_full(divide_whole, a, b, out, err);
}

static bool modulo(Number *x, Number *y, SqlError *err)
{
    if (number_sign(y) == 0)
        return fail_division_by_zero(err);
    if (x->kind == NUMBER_INFINITE) {
        x->kind = NUMBER_NAN;
    } else if (y->kind == NUMBER_FINITE) {
        number_align(x, y);
        mpz_tdiv_r(x->units, x->units, y->units);
    }
    return true;
}

bool numeric_modulo(Slice a, Slice b, Buffer *out, SqlError *err)
{
    return in_full(modulo, a, b, out, err);
}

static bool combine(void (*how)(mpz_ptr, mpz_srcptr, mpz_srcptr), Number *x, Number *y)
{
    number_align(x, y);
    how(x->units, x->units, y->units);
    if (x->kind != NUMBER_FINITE || y->kind != NUMBER_FINITE)
        x->kind = NUMBER_NAN;
    return true;
}

static bool gcd(Number *x, Number *y, SqlError *err)
{
    (void)err;
    return combine(mpz_gcd, x, y);
}

static bool lcm(Number *x, Number *y, SqlError *err)
{
    (void)err;
    return combine(mpz_lcm, x, y);
}

bool numeric_gcd(Slice a, Slice b, Buffer *out, SqlError *err)
{
    return in_full(gcd, a, b, out, err);
}

bool numeric_lcm(Slice a, Slice b, Buffer *out, SqlError *err)
{
    return in_full(lcm, a, b, out, err);
}

bool numeric_round(Slice a, int64_t scale, Rounding rounding, Buffer *out, SqlError *err)
{
    int kept = (int)MIN_OF(MAX_OF(scale, -NUMBER_WHOLE_DIGITS_MAX - 1), NUMBER_SCALE_MAX);
    SmallNumber small;

    if (kept >= 0 && small_read(a, &small)) {
        if (kept >= small.scale && small_widen(&small, kept))
            return written(small, out);
        if (kept < small.scale) {
            Int128 units =
                small_quotient(small.units, small_power_of_ten(small.scale - kept), rounding);

            return written((SmallNumber){units, kept}, out);
        }
    }
    NUMBER(x);
    if (!number_read(a, &x, err))
        return false;
    number_rescale(&x, kept, rounding);
    return number_write(&x, out, err);
}

bool numeric_of_double(double value, int digits, Buffer *out, SqlError *err)
{
    char text[32];

    snprintf(text, sizeof text, "%.*g", digits, value);
    return numeric_normalize(slice_of_text(value != value ? "NaN" : text), out, err);
}
