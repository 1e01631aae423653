/* count, sum, avg, min and max. */
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/forms.h"

/* An interval's three parts add up each by itself. */
#define INTERVAL_SUM                                                                            \
    "to_months(CAST(sum$(year($1) * 12 + month($1)$) AS INTEGER)) + "                           \
    "to_days(CAST(sum$(day($1)$) AS INTEGER)) + "                                               \
    "to_microseconds(CAST(sum$((hour($1) * 60 + minute($1)) * 60000000 + microsecond($1)$) AS " \
    "BIGINT))"

static bool sum(Call *call)
{
    Translator *t = call->translator;
    SqlType type = call->arguments[0].type;

    if (sql_type_is(type, OID_INTERVAL)) {
        if (call->is_distinct)
            translator_refuse(t, "DISTINCT in a sum of intervals");
        return call_return(call, sql_type(OID_INTERVAL), INTERVAL_SUM);
    }
    if (type_is_fixed(type) || type_is_integer(type))
        return call_return(call, type_fixed(DECIMAL_PRECISION_MAX, type.scale), "sum$($1$)");
    /* DuckDB's C interface for aggregates is not safe with a window or an order. */
    return call_return(call, sql_type(OID_NUMERIC),
                       call->window || call->order ? "wb_numeric_total(list$($1$))"
                                                   : "wb_numeric_sum$($1$)");
}

static bool average(Call *call)
{
    Translator *t = call->translator;
    Expr count = expr_make(sql_type(OID_INT8), call_expand(call, "count$($1$)"));

    sum(call);
    call->result = call_operator(t, "/", &call->result, count);
    return true;
}

static bool extreme(Call *call)
{
    Translator *t = call->translator;
    Expr value = call->arguments[0];
    SqlType type = value.type;
    bool has_key = form_sort_key(t, value) != value.sql;

    if (type_category(type) == 'S' && !sql_type_is(type, OID_BPCHAR) && !type_is_citext(type))
        type = sql_type(OID_TEXT);
    type.modifier = -1;
    call->is_distinct = false;
    return call_return(call, type,
                       sql_format(t, has_key ? "arg_%s$($1, $k1$)" : "%s$($1$)", call->name));
}

#define AGGREGATE .kind = BUILTIN_AGGREGATE

static const Builtin rows[] = {
    {"count", "", "int8", .duckdb = "count$(*$)", AGGREGATE},
    {"count", "any", "int8", .duckdb = "count$($1$)", AGGREGATE},
    {"sum", "int2", "int8", .duckdb = "sum$($1$)", AGGREGATE},
    {"sum", "int4", "int8", .duckdb = "sum$($1$)", AGGREGATE},
    {"sum", "int8", "numeric", .rewrite = sum, AGGREGATE},
    {"sum", "numeric", "numeric", .rewrite = sum, AGGREGATE},
    {"sum", "float4", "float4", .duckdb = "sum$($1$)", AGGREGATE},
    {"sum", "float8", "float8", .duckdb = "sum$($1$)", AGGREGATE},
    {"sum", "interval", "interval", .rewrite = sum, AGGREGATE},
    {"avg", "int2", "numeric", .rewrite = average, AGGREGATE},
    {"avg", "int4", "numeric", .rewrite = average, AGGREGATE},
    {"avg", "int8", "numeric", .rewrite = average, AGGREGATE},
    {"avg", "numeric", "numeric", .rewrite = average, AGGREGATE},
    {"avg", "float4", "float8", .duckdb = "avg$($1$)", AGGREGATE},
    {"avg", "float8", "float8", .duckdb = "avg$($1$)", AGGREGATE},
    {"avg", "interval", "interval", .rewrite = average, AGGREGATE},
    {"min", "any", "any", .rewrite = extreme, AGGREGATE},
    {"max", "any", "any", .rewrite = extreme, AGGREGATE},
};

const BuiltinTable totals_builtins = BUILTIN_TABLE(rows);
