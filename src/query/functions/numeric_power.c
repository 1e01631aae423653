/* Roots, powers and logarithms of numerics. MPFR gives the digits. How many of them are kept
 * follows from a rough estimate of the result, which must be the one that Postgres makes. */
#include <math.h>

#include "query/functions/numeric.h"

#include <mpfr.h>

#define LOG10_OF_E 0.434294481903252

enum {
    GUARD_DIGITS = 20,
    EXPONENT_OF_E_MAX = 6000,
};

typedef int RealFunction(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding);

static void set_whole(Number *number, int value, int scale)
{
    number_set_small(number, (SmallNumber){value, 0});
    number_rescale(number, scale, ROUND_NEAREST);
}

static void set_infinite(Number *number, int sign)
{
    set_whole(number, sign, 0);
    number->kind = NUMBER_INFINITE;
}

static void real_init(mpfr_t real, const Number *number, int digits)
{
    NUMBER(power);

    mpfr_init2(real, 4 * (mpfr_prec_t)digits);
    mpz_ui_pow_ui(power.units, 10, (unsigned long)number->scale);
    mpfr_set_z(real, number->units, MPFR_RNDN);
    mpfr_div_z(real, real, power.units, MPFR_RNDN);
}

static double approximate(const Number *number)
{
    mpfr_t real;

    real_init(real, number, GUARD_DIGITS);
    double value = mpfr_get_d(real, MPFR_RNDN);
    mpfr_clear(real);
    return value;
}

/* x = function(x, y). Rounding to a few more digits first lets an exact half be seen as one. */
static void evaluate(RealFunction *function, Number *x, const Number *y, int whole_digits,
                     int scale)
{
    int digits = MAX_OF(whole_digits, 0) + scale + 2 * GUARD_DIGITS +
                 (int)(mpz_sizeinbase(x->units, 10) + mpz_sizeinbase(y->units, 10));
    mpfr_t a;
    mpfr_t b;

    real_init(a, x, digits);
    real_init(b, y, digits);
    function(a, a, b, MPFR_RNDN);
    x->scale = scale + GUARD_DIGITS;
    mpz_ui_pow_ui(x->units, 10, (unsigned long)x->scale);
    mpfr_mul_z(a, a, x->units, MPFR_RNDN);
    mpfr_get_z(x->units, a, MPFR_RNDN);
    number_rescale(x, scale, ROUND_NEAREST);
    mpfr_clear(a);
    mpfr_clear(b);
}

static int real_exp(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding)
{
    (void)b;
    return mpfr_exp(out, a, rounding);
}

static int real_ln(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding)
{
    (void)b;
    return mpfr_log(out, a, rounding);
}

static int real_log(mpfr_ptr out, mpfr_srcptr base, mpfr_srcptr a, mpfr_rnd_t rounding)
{
    mpfr_t top;

    mpfr_init2(top, mpfr_get_prec(a));
    mpfr_log(top, a, rounding);
    mpfr_log(out, base, rounding);
    int error = mpfr_div(out, top, out, rounding);
    mpfr_clear(top);
    return error;
}

/* The natural logarithm of the magnitude, which is not zero. */
static double rough_ln(const Number *number)
{
    double rough = fabs(approximate(number));
    mpfr_t real;

    if (isnormal(rough) && fabs(rough - 1) > 0.01)
        return log(rough);
    real_init(real, number, GUARD_DIGITS + (int)mpz_sizeinbase(number->units, 10));
    mpfr_abs(real, real, MPFR_RNDN);
    mpfr_t logarithm;
    mpfr_init2(logarithm, 64);
    mpfr_log(logarithm, real, MPFR_RNDN);
    double value = mpfr_get_d(logarithm, MPFR_RNDN);
    mpfr_clear(real);
    mpfr_clear(logarithm);
    return value;
}

/* About the power of ten of ln(x). */
static int ln_magnitude(const Number *x)
{
    NUMBER(distance);
    NUMBER(tenth);

    set_whole(&distance, -1, x->scale);
    mpz_add(distance.units, distance.units, x->units);
    mpz_abs(distance.units, distance.units);
    number_set_small(&tenth, (SmallNumber){1, 1});
    if (number_compare(&distance, &tenth) > 0)
        return (int)log10(fabs(rough_ln(x)));
    LeadingGroup group = number_leading_group(&distance);

    return group.value == 0 ? 0 : group.weight * NUMBER_GROUP_DIGITS + (int)log10(group.value);
}

void number_square_root(Number *number, int scale)
{
    number_rescale(number, 2 * (scale + 1), ROUND_TO_ZERO);
    mpz_sqrt(number->units, number->units);
    number->scale = scale + 1;
    number_rescale(number, scale, ROUND_NEAREST);
}

bool numeric_sqrt(Slice a, Buffer *out, SqlError *err)
{
    NUMBER(x);

    if (!number_read(a, &x, err))
        return false;
    if (number_sign(&x) < 0)
        return sql_fail(err, SQLSTATE_INVALID_POWER,
                        "cannot take square root of a negative number");
    if (x.kind == NUMBER_FINITE) {
        int magnitude = (number_leading_group(&x).weight + 1) * NUMBER_GROUP_DIGITS / 2 - 1;

        number_square_root(&x, number_choose_scale(NUMBER_CHOSEN_DIGITS - magnitude, x.scale));
    }
    return number_write(&x, out, err);
}

bool numeric_exp(Slice a, Buffer *out, SqlError *err)
{
    NUMBER(x);

    if (!number_read(a, &x, err))
        return false;
    if (x.kind == NUMBER_INFINITE && number_sign(&x) < 0) {
        set_whole(&x, 0, 0);
    } else if (x.kind == NUMBER_FINITE) {
        double exponent = fmax(approximate(&x), -EXPONENT_OF_E_MAX);

        if (exponent >= EXPONENT_OF_E_MAX)
            return number_overflows(err);
        int magnitude = (int)(exponent * LOG10_OF_E);

        evaluate(real_exp, &x, &x, magnitude,
                 number_choose_scale(NUMBER_CHOSEN_DIGITS - magnitude, x.scale));
    }
    return number_write(&x, out, err);
}

static bool has_logarithm(const Number *x, SqlError *err)
{
    return x->kind == NUMBER_NAN || number_sign(x) > 0 ||
           sql_fail(err, SQLSTATE_INVALID_LOGARITHM, "cannot take logarithm of %s",
                    number_sign(x) == 0 ? "zero" : "a negative number");
}

bool numeric_ln(Slice a, Buffer *out, SqlError *err)
{
    NUMBER(x);

    if (!number_read(a, &x, err) || !has_logarithm(&x, err))
        return false;
    if (x.kind == NUMBER_FINITE)
        evaluate(real_ln, &x, &x, 0,
                 number_choose_scale(NUMBER_CHOSEN_DIGITS - ln_magnitude(&x), x.scale));
    return number_write(&x, out, err);
}

/* How the magnitude compares with 1. */
static int compare_with_one(const Number *x)
{
    NUMBER(one);

    set_whole(&one, 1, x->scale);
    return x->kind == NUMBER_FINITE ? mpz_cmpabs(x->units, one.units) : 1;
}

bool numeric_log(Slice a, Slice b, Buffer *out, SqlError *err)
{
    NUMBER(base);
    NUMBER(x);

    if (!number_read(a, &base, err) || !number_read(b, &x, err))
        return false;
    if (base.kind == NUMBER_NAN || x.kind == NUMBER_NAN) {
        base.kind = NUMBER_NAN;
    } else if (!has_logarithm(&base, err) || !has_logarithm(&x, err)) {
        return false;
    } else if (x.kind == NUMBER_INFINITE) {
        x.kind = base.kind == NUMBER_INFINITE ? NUMBER_NAN : NUMBER_INFINITE;
        number_copy(&base, &x);
    } else if (base.kind == NUMBER_INFINITE) {
        set_whole(&base, 0, 0);
    } else if (compare_with_one(&base) == 0) {
        return fail_division_by_zero(err);
    } else {
        int magnitude = ln_magnitude(&x) - ln_magnitude(&base);

        evaluate(
            real_log, &base, &x, magnitude,
            number_choose_scale(NUMBER_CHOSEN_DIGITS - magnitude, MAX_OF(base.scale, x.scale)));
    }
    return number_write(&base, out, err);
}

static void raise_special(Number *x, const Number *y, bool is_odd)
{
    bool is_one = number_sign(x) > 0 && compare_with_one(x) == 0;

    if (is_one || (y->kind == NUMBER_FINITE && number_sign(y) == 0))
        set_whole(x, 1, 0);
    else if (x->kind == NUMBER_NAN || y->kind == NUMBER_NAN)
        x->kind = NUMBER_NAN;
    else if (compare_with_one(x) == 0 || (compare_with_one(x) > 0) != (number_sign(y) > 0))
        set_whole(x, compare_with_one(x) == 0, 0);
    else
        set_infinite(x, number_sign(x) < 0 && is_odd ? -1 : 1);
}

static bool raise_finite(Number *x, const Number *y, bool is_small_whole, SqlError *err)
{
    int scale = number_choose_scale(NUMBER_CHOSEN_DIGITS, x->scale);

    if (number_sign(x) == 0) {
        set_whole(x, number_sign(y) == 0, is_small_whole ? scale : NUMBER_CHOSEN_DIGITS);
        return true;
    }
    double ln = rough_ln(x);
    double exponent = ln == 0 ? 0 : ln * approximate(y);

    if (exponent >= (is_small_whole ? NUMBER_WHOLE_DIGITS_MAX / LOG10_OF_E : EXPONENT_OF_E_MAX))
        return number_overflows(err);
    /* Postgres's estimate has 8 digits, which decides where the result is a power of ten. */
    if (!is_small_whole && ln != 0) {
        double unit = pow(10, MAX_OF(8 - ln_magnitude(x), 0));

        exponent = isinf(unit) ? exponent : round(round(ln * unit) * approximate(y)) / unit;
    }
    int magnitude = (int)(fmax(exponent, -EXPONENT_OF_E_MAX) * LOG10_OF_E);

    if (!is_small_whole)
        scale = number_choose_scale(NUMBER_CHOSEN_DIGITS - magnitude, MAX_OF(x->scale, y->scale));
    evaluate(mpfr_pow, x, y, magnitude, scale);
    return true;
}

bool numeric_power(Slice a, Slice b, Buffer *out, SqlError *err)
{
    NUMBER(x);
    NUMBER(y);
    NUMBER(whole);

    if (!number_read(a, &x, err) || !number_read(b, &y, err))
        return false;
    number_copy(&whole, &y);
    number_rescale(&whole, 0, ROUND_TO_ZERO);
    bool is_odd = y.kind == NUMBER_FINITE && mpz_odd_p(whole.units);
    bool is_small = mpz_fits_sint_p(whole.units);
    bool is_whole = number_compare(&whole, &y) == 0;

    if (x.kind == NUMBER_FINITE && number_sign(&x) == 0 && number_sign(&y) < 0)
        return sql_fail(err, SQLSTATE_INVALID_POWER,
                        "zero raised to a negative power is undefined");
    if (number_sign(&x) < 0 && !is_whole)
        return sql_fail(err, SQLSTATE_INVALID_POWER,
                        "a negative number raised to a non-integer power yields a complex result");
    if (x.kind != NUMBER_FINITE || y.kind != NUMBER_FINITE)
        raise_special(&x, &y, is_odd);
    else if (!raise_finite(&x, &y, is_whole && is_small, err))
        return false;
    return number_write(&x, out, err);
}
