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

/* A sum of numeric text from DuckDB's own aggregates, as a list of each row's frame would make the
 * time quadratic. A value is split into three DECIMALs. One that is too long for them is kept. */
#define FITS "regexp_full_match($1, '-?[0-9]{1,25}(\\.[0-9]{1,50})?')"
#define FRACTION "split_part($1, '.', 2)"
#define PART_SUM(part, scale) \
    "wb_numeric_of(sum$(CASE WHEN " FITS " THEN CAST(" part " AS DECIMAL(38," scale ")) END$))"
#define FRACTION_SUM(first) \
    PART_SUM("regexp_extract($1, '^-?') || '0.' || substr(" FRACTION ", " first ", 25)", "25")
#define WHOLE_SUM PART_SUM("split_part($1, '.', 1)", "0")
#define HIGH_SUM FRACTION_SUM("1")
#define LOW_SUM "wb_numeric_multiply(" FRACTION_SUM("26") ", '0.0000000000000000000000001')"
#define SCALE "CAST(max$(CASE WHEN " FITS " THEN strlen(" FRACTION ") END$) AS INTEGER)"
#define FITTING_SUM \
    "wb_numeric_round(wb_numeric_total([" WHOLE_SUM ", " HIGH_SUM ", " LOW_SUM "]), " SCALE ")"
#define WINDOW_SUM                                     \
    "wb_numeric_total(list_concat([" FITTING_SUM "], " \
    "string_split(string_agg$(CASE WHEN NOT " FITS " THEN $1 END, ','$), ',')))"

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
    call->order = NULL;
    return call_return(call, sql_type(OID_NUMERIC),
                       call->window ? WINDOW_SUM : "wb_numeric_sum$($1$)");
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
