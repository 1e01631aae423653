#include <float.h>

#include "query/functions/numeric.h"
#include "query/functions/tables.h"

ROW_FUNCTION(unary)
{
    return (*(NumericUnary *const *)call->detail)(in[0].bytes, call->out, err);
}

ROW_FUNCTION(binary)
{
    return (*(NumericBinary *const *)call->detail)(in[0].bytes, in[1].bytes, call->out, err);
}

ROW_FUNCTION(round_to)
{
    return numeric_round(in[0].bytes, call->argument_count > 1 ? in[1].integer : 0,
                         *(const Rounding *)call->detail, call->out, err);
}

ROW_FUNCTION(fit)
{
    return numeric_fit(in[0].bytes, (int)in[1].integer, (int)in[2].integer, call->out, err);
}

ROW_FUNCTION(of_number)
{
    switch (in[0].kind) {
    case DATUM_INTEGER:
        small_write((SmallNumber){in[0].integer, 0}, call->out);
        return true;
    case DATUM_DECIMAL:
        small_write((SmallNumber){in[0].decimal, in[0].scale}, call->out);
        return true;
    case DATUM_FLOAT:
        return numeric_of_double(in[0].real, FLT_DIG, call->out, err);
    case DATUM_DOUBLE:
        return numeric_of_double(in[0].real, DBL_DIG, call->out, err);
    default:
        return sql_fail(err, SQLSTATE_INTERNAL, "wb_numeric_of takes only a number");
    }
}

ROW_FUNCTION(sign)
{
    NUMBER(x);

    if (!number_read(in[0].bytes, &x, err))
        return false;
    if (x.kind != NUMBER_NAN)
        number_set_small(&x, (SmallNumber){number_sign(&x), 0});
    return number_write(&x, call->out, err);
}

ROW_FUNCTION(scale_of)
{
    NUMBER(x);

    if (!number_read(in[0].bytes, &x, err))
        return false;
    return x.kind == NUMBER_FINITE ? give_integer(result, x.scale) : give_null(result);
}

ROW_FUNCTION(width_bucket)
{
    NUMBER(value);
    NUMBER(low);
    NUMBER(width);
    int64_t count = in[3].integer;

    if (!number_read(in[0].bytes, &value, err) || !number_read(in[1].bytes, &low, err) ||
        !number_read(in[2].bytes, &width, err))
        return false;
    mpz_neg(low.units, low.units);
    number_add(&value, &low);
    number_add(&width, &low);
    if (!check_buckets(count,
                       value.kind != NUMBER_NAN && width.kind == NUMBER_FINITE &&
                           number_sign(&width) != 0,
                       err))
        return false;
    if (number_sign(&value) * number_sign(&width) < 0)
        return give_integer(result, 0);
    int64_t bucket = count;

    if (value.kind == NUMBER_FINITE && number_compare(&value, &width) * number_sign(&width) < 0) {
        mpz_mul_si(value.units, value.units, count);
        number_divide(&value, &width,
                      number_quotient_scale(number_leading_group(&value),
                                            number_leading_group(&width), value.scale),
                      ROUND_NEAREST);
        number_rescale(&value, 0, ROUND_DOWN);
        bucket = mpz_get_si(value.units);
    }
    return bucket < INT32_MAX ? give_integer(result, bucket + 1)
                              : sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "integer out of range");
}

ROW_FUNCTION(series)
{
    NUMBER(next);
    NUMBER(last);
    NUMBER(step);
    Items items = {0};
    size_t bytes = 0;

    if (!number_read(in[0].bytes, &next, err) || !number_read(in[1].bytes, &last, err) ||
        !number_read(in[2].bytes, &step, err))
        return false;
    if (next.kind != NUMBER_FINITE || last.kind != NUMBER_FINITE || step.kind != NUMBER_FINITE)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "a series cannot have NaN or infinity");
    if (number_sign(&step) == 0)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "step size cannot equal zero");
    for (;; number_add(&next, &step)) {
        NUMBER(compared);

        number_copy(&compared, &next);
        int order = number_compare(&compared, &last);

        if (order != 0 && (order > 0) == (number_sign(&step) > 0))
            return give_items(result, items);
        call->out->size = 0;
        if (!number_write(&next, call->out, err) || !result_fits(bytes += call->out->size, err) ||
            !items_add(&items, call->arena,
                       datum_text(arena_slice(call->arena, buffer_slice(call->out))), err))
            return false;
    }
}

static bool sum_add(const Invocation *call MAYBE_UNUSED, void *state, const Datum *in,
                    SqlError *err)
{
    return numeric_sum_add(state, in[0].bytes, err);
}

static bool sum_merge(const Invocation *call MAYBE_UNUSED, void *state, const void *other,
                      SqlError *err MAYBE_UNUSED)
{
    numeric_sum_merge(state, other);
    return true;
}

static bool sum_finish(const Invocation *call, const void *state, Datum *result, SqlError *err)
{
    const NumericSum *sum = state;

    return sum->has_value ? numeric_sum_write(sum, call->out, err) : give_null(result);
}

static void sum_release(void *state)
{
    numeric_sum_free(state);
}

/* DuckDB passes a wrong array of states to an aggregate of its C interface in a window or with
 * ORDER BY. Such a sum collects a list and calls this. */
ROW_FUNCTION(total)
{
    NumericSum sum = {0};
    bool is_done = true;

    for (size_t i = 0; is_done && i < in[0].count; i++)
        is_done = in[0].items[i].is_null || numeric_sum_add(&sum, in[0].items[i].bytes, err);
    is_done = is_done && sum_finish(call, &sum, result, err);
    numeric_sum_free(&sum);
    return is_done;
}

ROW_FUNCTION(spread)
{
    Spread parts = {in[0].integer, in[1].bytes, in[2].bytes, in[3].integer, in[4].integer};

    return parts.count <= parts.is_sample ? give_null(result)
                                          : numeric_spread(parts, call->out, err);
}

static const Aggregate sum_aggregate = {sizeof(NumericSum), sum_add, sum_merge, sum_finish,
                                        sum_release};

#define UNARY(function) .row = unary, .detail = DETAIL(NumericUnary *, function)
#define BINARY(function) .row = binary, .detail = DETAIL(NumericBinary *, function)
#define ROUNDING(how) .row = round_to, .detail = DETAIL(Rounding, how)

static const Function rows[] = {
    {"wb_in_numeric", "VARCHAR", "VARCHAR", UNARY(numeric_normalize)},
    {"wb_numeric_negate", "VARCHAR", "VARCHAR", UNARY(numeric_negate)},
    {"wb_numeric_key", "VARCHAR", "BLOB", UNARY(numeric_key)},
    {"wb_numeric_trim_scale", "VARCHAR", "VARCHAR", UNARY(numeric_trim_scale)},
    {"wb_numeric_sqrt", "VARCHAR", "VARCHAR", UNARY(numeric_sqrt)},
    {"wb_numeric_exp", "VARCHAR", "VARCHAR", UNARY(numeric_exp)},
    {"wb_numeric_ln", "VARCHAR", "VARCHAR", UNARY(numeric_ln)},
    {"wb_numeric_add", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_add)},
    {"wb_numeric_subtract", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_subtract)},
    {"wb_numeric_multiply", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_multiply)},
    {"wb_numeric_divide", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_divide)},
    {"wb_numeric_modulo", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_modulo)},
    {"wb_numeric_div", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_divide_whole)},
    {"wb_numeric_gcd", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_gcd)},
    {"wb_numeric_lcm", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_lcm)},
    {"wb_numeric_log", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_log)},
    {"wb_numeric_power", "VARCHAR,VARCHAR", "VARCHAR", BINARY(numeric_power)},
    {"wb_numeric_round", "VARCHAR,INTEGER", "VARCHAR", ROUNDING(ROUND_NEAREST)},
    {"wb_numeric_trunc", "VARCHAR,INTEGER", "VARCHAR", ROUNDING(ROUND_TO_ZERO)},
    {"wb_numeric_floor", "VARCHAR", "VARCHAR", ROUNDING(ROUND_DOWN)},
    {"wb_numeric_ceil", "VARCHAR", "VARCHAR", ROUNDING(ROUND_UP)},
    {"wb_numeric_fit", "VARCHAR,INTEGER,INTEGER", "VARCHAR", .row = fit},
    {"wb_numeric_of", "ANY", "VARCHAR", .row = of_number},
    {"wb_numeric_sign", "VARCHAR", "VARCHAR", .row = sign},
    {"wb_numeric_scale", "VARCHAR", "INTEGER", .row = scale_of},
    {"wb_numeric_bucket", "VARCHAR,VARCHAR,VARCHAR,INTEGER", "INTEGER", .row = width_bucket},
    {"wb_numeric_series", "VARCHAR,VARCHAR,VARCHAR", "VARCHAR[]", .row = series},
    {"wb_numeric_sum", "VARCHAR", "VARCHAR", .aggregate = &sum_aggregate},
    {"wb_numeric_total", "VARCHAR[]", "VARCHAR", .row = total},
    {"wb_numeric_spread", "BIGINT,VARCHAR,VARCHAR,BOOLEAN,BOOLEAN", "VARCHAR", .row = spread},
};

const FunctionTable numeric_functions = FUNCTION_TABLE(rows);
