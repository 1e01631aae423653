/* libm's functions, with Postgres's errors for an argument or a result that is out of range. */
#include <math.h>

#include "base/clock.h"
#include "query/functions/numeric.h"
#include "query/functions/tables.h"

#define SLEEP_SECONDS_MAX 1e9

static bool fail_range(const char *which, SqlError *err)
{
    return sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "value out of range: %s", which);
}

static bool check_quotient(double a, double b, double quotient, SqlError *err)
{
    if (b == 0 && !isnan(a))
        return fail_division_by_zero(err);
    if (isinf(quotient) && !isinf(a))
        return fail_range("overflow", err);
    return quotient != 0 || a == 0 || isinf(b) || fail_range("underflow", err);
}

#define DIVISION(type)                                                           \
    VECTOR_FUNCTION(divide_##type)                                               \
    {                                                                            \
        const type *a = in[0].data;                                              \
        const type *b = in[1].data;                                              \
                                                                                 \
        for (size_t row = 0; row < count; row++) {                               \
            type quotient = a[row] / b[row];                                     \
                                                                                 \
            ((type *)result->data)[row] = quotient;                              \
            if (UNLIKELY(!isnormal(quotient)) && !vector_is_null(result, row) && \
                !check_quotient(a[row], b[row], quotient, err))                  \
                return false;                                                    \
        }                                                                        \
        return true;                                                             \
    }

DIVISION(float)
DIVISION(double)

/* Says what is wrong with a value that is zero or not finite, if anything. */
typedef bool Check(double argument, double value, SqlError *err);

typedef struct {
    double (*compute)(double);
    Check *check;
} Unary;

static bool check_domain(double argument, double value, SqlError *err)
{
    return !isnan(value) || isnan(argument) ||
           sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "input is out of range");
}

static bool check_root(double argument, double value, SqlError *err)
{
    (void)value;
    return !(argument < 0) ||
           sql_fail(err, SQLSTATE_INVALID_POWER, "cannot take square root of a negative number");
}

static bool check_logarithm(double argument, double value, SqlError *err)
{
    (void)value;
    return !(argument <= 0) ||
           sql_fail(err, SQLSTATE_INVALID_LOGARITHM, "cannot take logarithm of %s",
                    argument == 0 ? "zero" : "a negative number");
}

static bool check_range(double argument, double value, SqlError *err)
{
    return !isfinite(argument) || argument == 0 ||
           fail_range(value == 0 ? "underflow" : "overflow", err);
}

VECTOR_FUNCTION(apply)
{
    const Unary *unary = call->detail;
    const double *arguments = in[0].data;
    double *values = result->data;

    for (size_t row = 0; row < count; row++) {
        if (vector_is_null(result, row))
            continue;
        values[row] = unary->compute(arguments[row]);
        if (UNLIKELY(values[row] == 0 || !isfinite(values[row])) &&
            !unary->check(arguments[row], values[row], err))
            return false;
    }
    return true;
}

static double cotangent(double angle)
{
    return 1 / tan(angle);
}

static double to_degrees(double angle)
{
    return angle / (M_PI / 180);
}

static double to_radians(double angle)
{
    return angle * (M_PI / 180);
}

ROW_FUNCTION(power)
{
    double base = in[0].real;
    double exponent = in[1].real;

    if (base == 0 && exponent < 0)
        return sql_fail(err, SQLSTATE_INVALID_POWER,
                        "zero raised to a negative power is undefined");
    if (base < 0 && !isnan(exponent) && floor(exponent) != exponent)
        return sql_fail(err, SQLSTATE_INVALID_POWER,
                        "a negative number raised to a non-integer power yields a complex result");
    result->real = pow(base, exponent);
    return (isfinite(result->real) && result->real != 0) || !isfinite(exponent) ||
           check_range(base, result->real, err);
}

ROW_FUNCTION(width_bucket)
{
    double sign = in[1].real < in[2].real ? 1 : -1;
    double value = sign * in[0].real;
    double low = sign * in[1].real;
    double high = sign * in[2].real;
    int64_t count = in[3].integer;

    if (!check_buckets(count, !isnan(value) && isfinite(low) && isfinite(high) && low != high, err))
        return false;
    if (value >= high && count == INT32_MAX)
        return sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "integer out of range");
    if (value < low || value >= high)
        return give_integer(result, value < low ? 0 : count + 1);
    double bucket = (double)count * (value - low) / (high - low) + 1;

    return isfinite(bucket) ? give_integer(result, (int64_t)bucket) : fail_range("overflow", err);
}

ROW_FUNCTION(check_fraction)
{
    result->real = in[0].real;
    return (in[0].real >= 0 && in[0].real <= 1) ||
           sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "percentile value %g is not between 0 and 1",
                    in[0].real);
}

ROW_FUNCTION(sleep_seconds)
{
    if (in[0].real > 0)
        clock_sleep_ms((int64_t)ceil(fmin(in[0].real, SLEEP_SECONDS_MAX) * 1000));
    return true;
}

#define UNARY(name, ...)                                                                \
    {                                                                                   \
        name, "DOUBLE", "DOUBLE", .vector = apply, .detail = DETAIL(Unary, __VA_ARGS__) \
    }

static const Function rows[] = {
    {"wb_divide", "FLOAT,FLOAT", "FLOAT", .vector = divide_float},
    {"wb_divide", "DOUBLE,DOUBLE", "DOUBLE", .vector = divide_double},
    {"wb_power", "DOUBLE,DOUBLE", "DOUBLE", .row = power},
    {"wb_width_bucket", "DOUBLE,DOUBLE,DOUBLE,INTEGER", "INTEGER", .row = width_bucket},
    {"wb_fraction", "DOUBLE", "DOUBLE", .row = check_fraction},
    {"wb_sleep", "DOUBLE", "VARCHAR", .row = sleep_seconds, .is_volatile = true},
    UNARY("wb_sqrt", sqrt, check_root),
    UNARY("wb_cbrt", cbrt, check_domain),
    UNARY("wb_exp", exp, check_range),
    UNARY("wb_ln", log, check_logarithm),
    UNARY("wb_log10", log10, check_logarithm),
    UNARY("wb_degrees", to_degrees, check_range),
    UNARY("wb_radians", to_radians, check_range),
    UNARY("wb_sin", sin, check_domain),
    UNARY("wb_cos", cos, check_domain),
    UNARY("wb_tan", tan, check_domain),
    UNARY("wb_cot", cotangent, check_domain),
    UNARY("wb_asin", asin, check_domain),
    UNARY("wb_acos", acos, check_domain),
    UNARY("wb_acosh", acosh, check_domain),
    UNARY("wb_atanh", atanh, check_domain),
};

const FunctionTable float_functions = FUNCTION_TABLE(rows);
