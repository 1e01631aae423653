/* Functions on numbers, and the operators on their bits. */
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/forms.h"

/* ceil and floor. With the point gone, a DECIMAL has room for a carry. */
static bool to_whole(Call *call)
{
    SqlType type = call->arguments[0].type;
    const char *name = strcmp(call->name, "floor") == 0 ? "floor" : "ceil";

    if (!type_is_fixed(type))
        return call_return(call, call->result_type,
                           sql_format(call->translator, "wb_numeric_%s($1)", name));
    return call_return(call,
                       type_fixed((unsigned)(type.precision - type.scale + (type.scale > 0)), 0),
                       sql_format(call->translator, "%s($1)", name));
}

#define BIT_ROWS(type)                                                                           \
    {"&", type "," type, type, .duckdb = "$1 & $2"},                                             \
        {"|", type "," type, type, .duckdb = "$1 | $2"},                                         \
        {"#", type "," type, type, .duckdb = "xor($1, $2)"}, {"~", type, type, .duckdb = "~$1"}, \
        {"<<", type ",int4", type, .duckdb = "wb_shift_left($1, $2)"},                           \
        {">>", type ",int4", type, .duckdb = "wb_shift_right($1, $2)"},                          \
    {                                                                                            \
        "mod", type "," type, type, .postgres = "$1 % $2"                                        \
    }

#define POWER_ROWS(name)                                                         \
    {name, "float8,float8", "float8", .duckdb = "wb_power($1, $2)"},             \
    {                                                                            \
        name, "numeric,numeric", "numeric", .duckdb = "wb_numeric_power($1, $2)" \
    }

/* A function of a float8, and its twin for a numeric. */
#define BOTH_ROWS(name, of_float, of_numeric)              \
    {name, "float8", "float8", .duckdb = (of_float)},      \
    {                                                      \
        name, "numeric", "numeric", .duckdb = (of_numeric) \
    }

#define DIVISOR_ROWS(name)                                                          \
    {name, "int4,int4", "int4", .duckdb = "wb_" name "($1, $2)"},                   \
        {name, "int8,int8", "int8", .duckdb = "wb_" name "($1, $2)"},               \
    {                                                                               \
        name, "numeric,numeric", "numeric", .duckdb = "wb_numeric_" name "($1, $2)" \
    }

static const Builtin rows[] = {
    BIT_ROWS("int4"),
    BIT_ROWS("int8"),
    BIT_ROWS("int2"),
    POWER_ROWS("^"),
    POWER_ROWS("power"),
    POWER_ROWS("pow"),
    DIVISOR_ROWS("gcd"),
    DIVISOR_ROWS("lcm"),
    {"ceil", "float8", "float8", .duckdb = "ceil($1)"},
    {"ceil", "numeric", "numeric", .rewrite = to_whole},
    {"ceiling", "float8", "float8", .duckdb = "ceiling($1)"},
    {"ceiling", "numeric", "numeric", .rewrite = to_whole},
    {"floor", "float8", "float8", .duckdb = "floor($1)"},
    {"floor", "numeric", "numeric", .rewrite = to_whole},
    BOTH_ROWS("sign", "sign($1)", "wb_numeric_sign($1)"),
    BOTH_ROWS("sqrt", "wb_sqrt($1)", "wb_numeric_sqrt($1)"),
    BOTH_ROWS("exp", "wb_exp($1)", "wb_numeric_exp($1)"),
    BOTH_ROWS("ln", "wb_ln($1)", "wb_numeric_ln($1)"),
    BOTH_ROWS("log", "wb_log10($1)", "wb_numeric_log('10', $1)"),
    BOTH_ROWS("log10", "wb_log10($1)", "wb_numeric_log('10', $1)"),
    {"log", "numeric,numeric", "numeric", .duckdb = "wb_numeric_log($1, $2)"},
    {"mod", "numeric,numeric", "numeric", .postgres = "$1 % $2"},
    {"div", "numeric,numeric", "numeric", .duckdb = "wb_numeric_div($1, $2)"},
    {"scale", "numeric", "int4", .duckdb = "wb_numeric_scale($1)"},
    {"min_scale", "numeric", "int4", .duckdb = "wb_numeric_scale(wb_numeric_trim_scale($1))"},
    {"trim_scale", "numeric", "numeric", .duckdb = "wb_numeric_trim_scale($1)"},
    {"width_bucket", "float8,float8,float8,int4", "int4",
     .duckdb = "wb_width_bucket($1, $2, $3, $4)"},
    {"width_bucket", "numeric,numeric,numeric,int4", "int4",
     .duckdb = "wb_numeric_bucket($1, $2, $3, $4)"},
    {"|/", "float8", "float8", .duckdb = "wb_sqrt($1)"},
    {"||/", "float8", "float8", .duckdb = "wb_cbrt($1)"},
    {"cbrt", "float8", "float8", .duckdb = "wb_cbrt($1)"},
    {"pi", "", "float8", .duckdb = "pi()"},
    {"degrees", "float8", "float8", .duckdb = "wb_degrees($1)"},
    {"radians", "float8", "float8", .duckdb = "wb_radians($1)"},
    {"sin", "float8", "float8", .duckdb = "wb_sin($1)"},
    {"cos", "float8", "float8", .duckdb = "wb_cos($1)"},
    {"tan", "float8", "float8", .duckdb = "wb_tan($1)"},
    {"cot", "float8", "float8", .duckdb = "wb_cot($1)"},
    {"asin", "float8", "float8", .duckdb = "wb_asin($1)"},
    {"acos", "float8", "float8", .duckdb = "wb_acos($1)"},
    {"atan", "float8", "float8", .duckdb = "atan($1)"},
    {"atan2", "float8,float8", "float8", .duckdb = "atan2($1, $2)"},
    {"sinh", "float8", "float8", .duckdb = "sinh($1)"},
    {"cosh", "float8", "float8", .duckdb = "cosh($1)"},
    {"tanh", "float8", "float8", .duckdb = "tanh($1)"},
    {"asinh", "float8", "float8", .duckdb = "asinh($1)"},
    {"acosh", "float8", "float8", .duckdb = "wb_acosh($1)"},
    {"atanh", "float8", "float8", .duckdb = "wb_atanh($1)"},
    {"to_hex", "int4", "text", .duckdb = "lower(hex(CAST($1 AS BIGINT) & 4294967295))"},
    {"to_hex", "int8", "text", .duckdb = "lower(hex($1))"},
    {"to_char", "int4,text", "text", .duckdb = "wb_number_to_char(CAST($1 AS VARCHAR), $2)"},
    {"to_char", "int8,text", "text", .duckdb = "wb_number_to_char(CAST($1 AS VARCHAR), $2)"},
    {"to_char", "numeric,text", "text", .duckdb = "wb_number_to_char($1, $2)"},
    {"to_char", "float4,text", "text", .duckdb = "wb_number_to_char($1, $2)"},
    {"to_char", "float8,text", "text", .duckdb = "wb_number_to_char($1, $2)"},
    {"random", "", "float8", .duckdb = "random()", .kind = BUILTIN_VOLATILE},
    {"gen_random_uuid", "", "uuid", .duckdb = "uuid()", .kind = BUILTIN_VOLATILE},
    {"pg_sleep", "float8", "void", .duckdb = "wb_sleep($1)", .kind = BUILTIN_VOLATILE},
};

const BuiltinTable math_builtins = BUILTIN_TABLE(rows);
