/* What DuckDB does otherwise than Postgres with whole numbers. */
#include "query/functions/numeric.h"
#include "query/functions/tables.h"

static bool fail_range(size_t width, SqlError *err)
{
    return sql_fail(err, SQLSTATE_NUMBER_OUT_OF_RANGE, "%s out of range",
                    width == 2   ? "smallint"
                    : width == 4 ? "integer"
                                 : "bigint");
}

#define DIVISIONS(type, least)                                                        \
    VECTOR_FUNCTION(divide_##type)                                                    \
    {                                                                                 \
        const type *a = in[0].data;                                                   \
        const type *b = in[1].data;                                                   \
                                                                                      \
        for (size_t row = 0; row < count; row++) {                                    \
            if (vector_is_null(result, row))                                          \
                continue;                                                             \
            if (UNLIKELY(b[row] == 0))                                                \
                return fail_division_by_zero(err);                                    \
            if (UNLIKELY(b[row] == -1 && a[row] == (least)))                          \
                return fail_range(sizeof(type), err);                                 \
            ((type *)result->data)[row] = (type)(a[row] / b[row]);                    \
        }                                                                             \
        return true;                                                                  \
    }                                                                                 \
                                                                                      \
    VECTOR_FUNCTION(modulo_##type)                                                    \
    {                                                                                 \
        const type *a = in[0].data;                                                   \
        const type *b = in[1].data;                                                   \
                                                                                      \
        for (size_t row = 0; row < count; row++) {                                    \
            if (vector_is_null(result, row))                                          \
                continue;                                                             \
            if (UNLIKELY(b[row] == 0))                                                \
                return fail_division_by_zero(err);                                    \
            ((type *)result->data)[row] = (type)(b[row] == -1 ? 0 : a[row] % b[row]); \
        }                                                                             \
        return true;                                                                  \
    }

DIVISIONS(int16_t, INT16_MIN)
DIVISIONS(int32_t, INT32_MIN)
DIVISIONS(int64_t, INT64_MIN)

static size_t width_of(const Invocation *call)
{
    return *(const size_t *)call->detail;
}

/* As processors do, Postgres uses only the low bits of the distance. */
static unsigned shift_distance(const Invocation *call, int64_t distance)
{
    return (unsigned)distance & (width_of(call) == 8 ? 63 : 31);
}

ROW_FUNCTION(shift_left)
{
    unsigned unused_bits = 64 - 8 * (unsigned)width_of(call);
    uint64_t shifted = (uint64_t)in[0].integer << shift_distance(call, in[1].integer);

    return give_integer(result, (int64_t)(shifted << unused_bits) >> unused_bits);
}

ROW_FUNCTION(shift_right)
{
    return give_integer(result, in[0].integer >> shift_distance(call, in[1].integer));
}

static Int128 magnitude(int64_t value)
{
    return value < 0 ? -(Int128)value : value;
}

static Int128 common_divisor(Int128 a, Int128 b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

static bool give_magnitude(const Invocation *call, Int128 value, Datum *result, SqlError *err)
{
    if (value >> (8 * width_of(call) - 1) != 0)
        return fail_range(width_of(call), err);
    return give_integer(result, (int64_t)value);
}

ROW_FUNCTION(gcd)
{
    return give_magnitude(call, common_divisor(magnitude(in[0].integer), magnitude(in[1].integer)),
                          result, err);
}

ROW_FUNCTION(lcm)
{
    Int128 a = magnitude(in[0].integer);
    Int128 b = magnitude(in[1].integer);

    return give_magnitude(call, b == 0 ? 0 : a / common_divisor(a, b) * b, result, err);
}

ROW_FUNCTION(check_step)
{
    if (in[0].integer == 0)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "step size cannot equal zero");
    return give_integer(result, in[0].integer);
}

#define WIDTH(bytes) .detail = DETAIL(size_t, bytes)

static const Function rows[] = {
    {"wb_divide", "SMALLINT,SMALLINT", "SMALLINT", .vector = divide_int16_t},
    {"wb_divide", "INTEGER,INTEGER", "INTEGER", .vector = divide_int32_t},
    {"wb_divide", "BIGINT,BIGINT", "BIGINT", .vector = divide_int64_t},
    {"wb_modulo", "SMALLINT,SMALLINT", "SMALLINT", .vector = modulo_int16_t},
    {"wb_modulo", "INTEGER,INTEGER", "INTEGER", .vector = modulo_int32_t},
    {"wb_modulo", "BIGINT,BIGINT", "BIGINT", .vector = modulo_int64_t},
    {"wb_shift_left", "SMALLINT,INTEGER", "SMALLINT", .row = shift_left, WIDTH(2)},
    {"wb_shift_left", "INTEGER,INTEGER", "INTEGER", .row = shift_left, WIDTH(4)},
    {"wb_shift_left", "BIGINT,INTEGER", "BIGINT", .row = shift_left, WIDTH(8)},
    {"wb_shift_right", "SMALLINT,INTEGER", "SMALLINT", .row = shift_right, WIDTH(2)},
    {"wb_shift_right", "INTEGER,INTEGER", "INTEGER", .row = shift_right, WIDTH(4)},
    {"wb_shift_right", "BIGINT,INTEGER", "BIGINT", .row = shift_right, WIDTH(8)},
    {"wb_gcd", "INTEGER,INTEGER", "INTEGER", .row = gcd, WIDTH(4)},
    {"wb_gcd", "BIGINT,BIGINT", "BIGINT", .row = gcd, WIDTH(8)},
    {"wb_lcm", "INTEGER,INTEGER", "INTEGER", .row = lcm, WIDTH(4)},
    {"wb_lcm", "BIGINT,BIGINT", "BIGINT", .row = lcm, WIDTH(8)},
    {"wb_step", "BIGINT", "BIGINT", .row = check_step},
};

const FunctionTable integer_functions = FUNCTION_TABLE(rows);
