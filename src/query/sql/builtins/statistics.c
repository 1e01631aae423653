/* Aggregates for statistics, and those on booleans and bits. */
#include "base/text.h"
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"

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

/* DuckDB raises an error where Postgres gives NaN, so it is shown only finite values. The sum is
 * NaN if there were others, and otherwise 0. */
#define SPREAD_ROWS(name)                                                                  \
    {name, "float8", "float8",                                                             \
     .duckdb = name                                                                        \
     "$(CASE WHEN isfinite($1) THEN $1 WHEN $1 IS NOT NULL THEN 0 END$) + sum$($1 - $1$)", \
     AGGREGATE},                                                                           \
        {name, "int2", "numeric", .rewrite = exact_spread, AGGREGATE},                     \
        {name, "int4", "numeric", .rewrite = exact_spread, AGGREGATE},                     \
        {name, "int8", "numeric", .rewrite = exact_spread, AGGREGATE},                     \
    {                                                                                      \
        name, "numeric", "numeric", .rewrite = exact_spread, AGGREGATE                     \
    }

#define PAIR(name) name "$($1, $2$)"
#define PAIR_ROW(name)                                                   \
    {                                                                    \
        name, "float8,float8", "float8", .duckdb = PAIR(name), AGGREGATE \
    }

/* These are NULL where a variable does not vary. */
#define LINE_ROW(name, condition)                                                                 \
    {                                                                                             \
        name, "float8,float8", "float8",                                                          \
            .duckdb = "CASE WHEN " PAIR("regr_sxx") " <> 0" condition " THEN " PAIR(name) " END", \
            AGGREGATE                                                                             \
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
    PAIR_ROW("covar_pop"),
    PAIR_ROW("covar_samp"),
    PAIR_ROW("regr_avgx"),
    PAIR_ROW("regr_avgy"),
    PAIR_ROW("regr_sxx"),
    PAIR_ROW("regr_sxy"),
    PAIR_ROW("regr_syy"),
    LINE_ROW("regr_slope", ""),
    LINE_ROW("regr_intercept", ""),
    LINE_ROW("regr_r2", ""),
    LINE_ROW("corr", " AND " PAIR("regr_syy") " <> 0"),
    {"regr_count", "float8,float8", "int8", .duckdb = PAIR("regr_count"), AGGREGATE},
    {"bool_and", "bool", "bool", .duckdb = "bool_and$($1$)", AGGREGATE},
    {"every", "bool", "bool", .duckdb = "bool_and$($1$)", AGGREGATE},
    {"bool_or", "bool", "bool", .duckdb = "bool_or$($1$)", AGGREGATE},
    BIT_ROWS("int4"),
    BIT_ROWS("int8"),
    BIT_ROWS("int2"),
};

const BuiltinTable statistics_builtins = BUILTIN_TABLE(rows);
