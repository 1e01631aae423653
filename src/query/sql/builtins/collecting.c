/* The aggregates that keep all their values. */
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/ordering.h"

static void keep_input_order(Call *call)
{
    SortKeys input = ordering_of_input(call->translator->scope);

    if (input.count > 0 && call->order == NULL && call->window == NULL && !call->is_distinct)
        call->order = ordering_clause(call->translator, &input);
}

/* Postgres finds distinct values by sorting them, and queries have come to rely on that. With
 * DISTINCT, DuckDB could order them only by themselves and not by a key, so the list is sorted. */
static Expr collect(Call *call)
{
    Translator *t = call->translator;
    SqlType type = call->arguments[0].type;
    bool nulls_first = call->order != NULL && strcmp(strrchr(call->order, ' '), " FIRST") == 0;

    call->order = call->is_distinct ? NULL : call->order;
    Expr list = expr_make(type, call_expand(call, "list$($1$)"));
    Expr item = expr_make(type, "item");

    if (call->is_distinct)
        list.sql = sql_format(t, "list_select(%s, list_grade_up(%s, '%s', 'NULLS %s'))", list.sql,
                              form_map(t, list, item, form_sort_key(t, item)),
                              call->is_descending ? "DESC" : "ASC", nulls_first ? "FIRST" : "LAST");
    return list;
}

static bool array_agg(Call *call)
{
    keep_input_order(call);
    call->result = form_cast(call->translator, call->result_type, collect(call).sql);
    return true;
}

/* DuckDB's takes only a constant to put between. */
static bool string_agg(Call *call)
{
    keep_input_order(call);
    if (call->arguments[1].literal != NULL) {
        if (call->is_distinct)
            call->order = sql_format(call->translator, " ORDER BY %s %s", call->arguments[0].sql,
                                     call->is_descending ? "DESC" : "ASC");
        return call_return(call, call->result_type, "string_agg$($1, $2$)");
    }
    if (call->is_distinct)
        translator_refuse(call->translator,
                          "DISTINCT in string_agg with a separator that is not a constant");
    return call_return(call, call->result_type, "wb_join_pairs(list$([$1, $2]$))");
}

static bool json_agg(Call *call)
{
    Translator *t = call->translator;
    SqlType type = call->arguments[0].type;
    Expr element = expr_make(type, "item");
    bool has_lines = type_is_list(type) || type.base->form == FORM_RECORD;

    keep_input_order(call);
    const char *texts = call->is_distinct
                            ? form_map(t, collect(call), element, form_json(t, element))
                            : call_expand(call, "list$($j1$)");

    call->result =
        form_cast(t, call->result_type,
                  sql_format(t, "%s(wb_json_array(%s, ', %s'))",
                             sql_type_is(call->result_type, OID_JSONB) ? "wb_in_jsonb" : "", texts,
                             has_lines ? "\n " : ""));
    return true;
}

static bool object_agg(Call *call)
{
    keep_input_order(call);
    return call_return(call, call->result_type,
                       sql_format(call->translator,
                                  "%s(wb_json_object(flatten(list$([$j1, $j2]$)), ' '))",
                                  sql_type_is(call->result_type, OID_JSONB) ? "wb_in_jsonb" : ""));
}

/* The values of WITHIN GROUP in their order, with the NULLs last. */
static const char *sorted_values(Call *call)
{
    Translator *t = call->translator;
    Expr value = call->arguments[1];
    const char *key = form_sort_key(t, value);
    const char *direction = call->is_descending ? "DESC" : "ASC";

    if (key != value.sql) {
        call->order = sql_format(t, " ORDER BY %s %s NULLS LAST", key, direction);
        return call_expand(call, "list$($2$)");
    }
    call->order = NULL;
    return sql_format(t, "list_sort(%s, '%s', 'NULLS LAST')", call_expand(call, "list$($2$)"),
                      direction);
}

static Expr value_at(const Call *call, const char *values, const char *index)
{
    return form_cast(
        call->translator, call->arguments[1].type,
        sql_format(call->translator, "list_extract(%s, CAST(%s AS BIGINT))", values, index));
}

static Expr interpolate(const Call *call, const char *values, const char *place)
{
    Translator *t = call->translator;
    Expr low = value_at(call, values, sql_format(t, "floor(%s) + 1", place));
    Expr high = value_at(call, values, sql_format(t, "ceil(%s) + 1", place));
    Expr share = expr_make(sql_type(OID_FLOAT8), sql_format(t, "(%s - floor(%s))", place, place));
    Expr gap = call_operator(t, "-", &high, low);
    Expr between = call_operator(t, "+", &low, call_operator(t, "*", &gap, share));

    return expr_make(low.type, sql_format(t, "CASE WHEN %s = 0 THEN %s ELSE %s END", share.sql,
                                          low.sql, between.sql));
}

/* For one fraction, or for an array of them. */
static bool percentile(Call *call)
{
    Translator *t = call->translator;
    Expr fractions = call->arguments[0];
    Expr fraction =
        fractions.type.is_array ? expr_make(sql_type(OID_FLOAT8), "fraction") : fractions;
    const char *values = sorted_values(call);

    call->order = NULL;
    const char *count = call_expand(call, "nullif(count$($2$), 0)");
    const char *checked = sql_format(t, "wb_fraction(%s)", fraction.sql);

    if (strcmp(call->name, "percentile_cont") == 0)
        call->result = interpolate(call, values, sql_format(t, "%s * (%s - 1)", checked, count));
    else
        call->result = value_at(
            call, values,
            sql_format(t, "ceil(%s * %s) + CAST(%s = 0 AS INTEGER)", checked, count, checked));
    call->result.type.modifier = -1;
    if (fractions.type.is_array)
        call->result = expr_make(type_array_of(t, call->result.type),
                                 sql_format(t, "CASE WHEN %s > 0 THEN %s END", count,
                                            form_map(t, fractions, fraction, call->result.sql)));
    return true;
}

/* Of values that are as frequent, DuckDB gives the one that it meets first. */
static bool mode(Call *call)
{
    bool has_key = form_sort_key(call->translator, call->arguments[0]) != call->arguments[0].sql;

    return call_return(call, call->result_type,
                       has_key ? "CASE WHEN count$($1$) > 0 THEN list_extract(list$($1$), "
                                 "list_position(list$($k1$), mode$($k1$))) END"
                               : "mode$($1$)");
}

#define AGGREGATE .kind = BUILTIN_AGGREGATE
#define ORDERED .kind = BUILTIN_ORDERED

static const Builtin rows[] = {
    {"array_agg", "anyelement", "anyarray", .rewrite = array_agg, AGGREGATE},
    {"string_agg", "text,text", "text", .rewrite = string_agg, AGGREGATE},
    {"json_agg", "any", "json", .rewrite = json_agg, AGGREGATE},
    {"jsonb_agg", "any", "jsonb", .rewrite = json_agg, AGGREGATE},
    {"json_object_agg", "any,any", "json", .rewrite = object_agg, AGGREGATE},
    {"jsonb_object_agg", "any,any", "jsonb", .rewrite = object_agg, AGGREGATE},
    {"percentile_cont", "float8,float8", "float8", .rewrite = percentile, ORDERED},
    {"percentile_cont", "float8,interval", "interval", .rewrite = percentile, ORDERED},
    {"percentile_cont", "float8[],float8", "float8[]", .rewrite = percentile, ORDERED},
    {"percentile_cont", "float8[],interval", "interval[]", .rewrite = percentile, ORDERED},
    {"percentile_disc", "float8,anyelement", "anyelement", .rewrite = percentile, ORDERED},
    {"percentile_disc", "float8[],anyelement", "anyarray", .rewrite = percentile, ORDERED},
    {"mode", "anyelement", "anyelement", .rewrite = mode, ORDERED},
};

const BuiltinTable collecting_builtins = BUILTIN_TABLE(rows);
