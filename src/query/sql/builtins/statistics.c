/* Aggregates for statistics, and those on booleans and bits. */
#include "base/text.h"
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"

enum {
    COUNT_DIGITS = 10 /* the room that a sum of squares needs to stay in a DECIMAL */
};

/* With the call's FILTER and OVER. */
static const char *sum_as_text(const Call *call, Expr value)
{
    Call sum = *call;

    sum.name = "sum";
    sum.arguments = &value;
    return call_resolve(&sum) ? form_text(call->translator, call_translate(&sum)) : "";
}

static bool exact_spread(Call *call)
{
    Translator *t = call->translator;
    Expr value = cast_convert(t, call->arguments[0], sql_type(OID_NUMERIC));

    if (2 * value.type.precision + COUNT_DIGITS > DECIMAL_PRECISION_MAX)
        value = cast_hold(t, value, sql_type(OID_NUMERIC));
    if (call->is_distinct)
        translator_refuse(t, "DISTINCT in the variance of exact numbers");
    call->result = form_cast(t, call->result_type,
                             sql_format(t, "wb_numeric_spread(%s, %s, %s, %s, %s)",
                                        call_expand(call, "count$($1$)"), sum_as_text(call, value),
                                        sum_as_text(call, call_operator(t, "*", &value, value)),
                                        strstr(call->name, "_pop") ? "false" : "true",
                                        text_starts_with(call->name, "stddev") ? "true" : "false"));
    return true;
}

#define AGGREGATE .kind = BUILTIN_AGGREGATE

/* DuckDB raises an error where Postgres gives NaN, so it is shown only finite values. Then a sum is
 * added that is NaN if there were others, and otherwise 0. */
#define FINITE(x) "CASE WHEN isfinite(" x ") THEN " x " WHEN " x " IS NOT NULL THEN 0 END"
#define PAIR(name, x, y) \
    "(" name "$(" FINITE("$1") ", " FINITE("$2") "$) + sum$(" x " - " x " + (" y " - " y ")$))"
#define OF_BOTH(name) PAIR(name, "$1", "$2")
#define SXX PAIR("regr_sxx", FINITE("$1"), "$2")
#define SYY PAIR("regr_syy", "$1", FINITE("$2"))

#define SPREAD_ROWS(name)                                                                          \
    {name, "float8", "float8", .duckdb = name "$(" FINITE("$1") "$) + sum$($1 - $1$)", AGGREGATE}, \
        {name, "int2", "numeric", .rewrite = exact_spread, AGGREGATE},                             \
        {name, "int4", "numeric", .rewrite = exact_spread, AGGREGATE},                             \
        {name, "int8", "numeric", .rewrite = exact_spread, AGGREGATE},                             \
    {                                                                                              \
        name, "numeric", "numeric", .rewrite = exact_spread, AGGREGATE                             \
    }

#define PAIR_ROW(name, value)                                         \
    {                                                                 \
        name, "float8,float8", "float8", .duckdb = (value), AGGREGATE \
    }

#define BIT_ROWS(type)                                               \
    {"bit_and", type, type, .duckdb = "bit_and$($1$)", AGGREGATE},   \
        {"bit_or", type, type, .duckdb = "bit_or$($1$)", AGGREGATE}, \
    {                                                                \
        "bit_xor", type, type, .duckdb = "bit_xor$($1$)", AGGREGATE  \
    }

static const Builtin rows[] = {
    SPREAD_ROWS("stddev"),
    SPREAD_ROWS("stddev_samp"),
    SPREAD_ROWS("stddev_pop"),
    SPREAD_ROWS("variance"),
    SPREAD_ROWS("var_samp"),
    SPREAD_ROWS("var_pop"),
    PAIR_ROW("covar_pop", OF_BOTH("covar_pop")),
    PAIR_ROW("covar_samp", OF_BOTH("covar_samp")),
    PAIR_ROW("regr_avgx", "regr_avgx$($1, $2$)"),
    PAIR_ROW("regr_avgy", "regr_avgy$($1, $2$)"),
    PAIR_ROW("regr_sxx", SXX),
    PAIR_ROW("regr_syy", SYY),
    PAIR_ROW("regr_sxy", OF_BOTH("regr_sxy")),
    PAIR_ROW("regr_slope", "CASE WHEN " SXX " <> 0 THEN " OF_BOTH("regr_sxy") " / " SXX " END"),
    PAIR_ROW("regr_intercept",
             "CASE WHEN " SXX " <> 0 THEN regr_avgy$($1, $2$) - regr_avgx$($1, $2$) * " OF_BOTH(
                 "regr_sxy") " / " SXX " END"),
    PAIR_ROW("regr_r2", "CASE WHEN " SXX " = 0 THEN NULL WHEN " SYY " = 0 THEN 1 ELSE pow(" OF_BOTH(
                            "regr_sxy") ", 2) / (" SXX " * " SYY ") END"),
    PAIR_ROW("corr", "CASE WHEN " SXX " <> 0 AND " SYY
                     " <> 0 THEN " OF_BOTH("regr_sxy") " / sqrt(" SXX " * " SYY ") END"),
    {"regr_count", "float8,float8", "int8", .duckdb = "regr_count$($1, $2$)", AGGREGATE},
    {"bool_and", "bool", "bool", .duckdb = "bool_and$($1$)", AGGREGATE},
    {"every", "bool", "bool", .duckdb = "bool_and$($1$)", AGGREGATE},
    {"bool_or", "bool", "bool", .duckdb = "bool_or$($1$)", AGGREGATE},
    BIT_ROWS("int4"),
    BIT_ROWS("int8"),
    BIT_ROWS("int2"),
};

const BuiltinTable statistics_builtins = BUILTIN_TABLE(rows);
