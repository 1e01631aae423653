/* Functions in FROM. Each gives a LIST, and DuckDB unnests several lists side by side. */
#include "base/text.h"
#include "query/sql/call.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/function_call.h"
#include "query/sql/select/from.h"
#include "query/sql/select/targets.h"

typedef struct {
    Targets values;
    const char *column; /* the name that the only value has whatever the alias; may be NULL */
    const char *stream; /* a table function of DuckDB's that gives the only value as "value" */
} Outputs;

static void add_value(Translator *t, Outputs *outputs, const char *name, Expr value)
{
    if (value.rows == NULL)
        value.rows = sql_format(t, "[%s]", value.sql);
    SQL_PUSH(t, &outputs->values, (Target){.name = name, .value = value});
}

/* A list of a billion numbers would not fit in memory. */
static const char *series_stream(Translator *t, const Call *call)
{
    if (strcmp(call->name, "generate_series") != 0 || !type_is_integer(call->result_type))
        return NULL;
    for (size_t i = 0; i < call->count; i++)
        if (!call->arguments[i].is_constant ||
            text_equal(i == 2 ? call->arguments[i].literal : NULL, "0"))
            return NULL;
    return sql_format(t, "generate_series(%s) series(value)",
                      expr_list(t, call->arguments, call->count));
}

static void add_function(Translator *t, const Tree *node, Outputs *outputs)
{
    const Tree *body = tree_get(node, "FuncCall");
    const char *name = target_name(t, node);
    Call call;

    if (body == NULL) {
        add_value(t, outputs, name, analyze_expr(t, node));
    } else if (strcmp(name, "unnest") == 0 && tree_count(tree_get(body, "args")) > 1) {
        Exprs arrays = analyze_list(t, tree_get(body, "args"));

        for (size_t i = 0; i < arrays.count; i++)
            add_value(t, outputs, name, call_function(t, name, &arrays.items[i], 1));
    } else {
        add_value(t, outputs, name, analyze_call_into(t, body, &call));
        outputs->column = call.builtin ? call.builtin->column : NULL;
        outputs->stream = t->failed ? NULL : series_stream(t, &call);
    }
}

static const char *write_rows(Translator *t, const Outputs *outputs, bool has_ordinality)
{
    const Targets *values = &outputs->values;
    Texts results = {0};
    Texts lengths = {0};

    if (outputs->stream != NULL && values->count == 1 && !has_ordinality)
        return sql_format(t, "(SELECT %s AS c0 FROM %s)",
                          form_cast(t, values->items[0].value.type, "value").sql, outputs->stream);
    for (size_t i = 0; i < values->count; i++) {
        SQL_PUSH(t, &results, sql_format(t, "unnest(%s) AS c%zu", values->items[i].value.rows, i));
        if (has_ordinality)
            SQL_PUSH(t, &lengths, sql_format(t, "len(%s)", values->items[i].value.rows));
    }
    if (has_ordinality)
        SQL_PUSH(t, &results,
                 sql_format(t, "unnest(generate_series(1, greatest(%s))) AS ordinality",
                            sql_join(t, &lengths, ", ")));
    return sql_format(t, "(SELECT %s)", sql_join(t, &results, ", "));
}

static void add_columns(Translator *t, Range *range, const char *name, Expr value)
{
    if (!type_has_form(value.type, FORM_RECORD))
        range_add(t, range, name, value);
    else
        for (size_t i = 0; i < value.type.field_count; i++)
            range_add(t, range, value.type.fields[i].name, form_field(t, value, i));
}

Range *from_function(Translator *t, const Tree *function, const char *alias, const char **rows)
{
    const Tree *items = tree_get(function, "functions");
    const char *given_name = tree_text(tree_get(function, "alias"), "aliasname");
    bool has_ordinality = tree_flag(function, "ordinality");
    Range *range = SQL_ARRAY(t, Range, 1);
    Outputs outputs = {0};

    t->scope->clause = (Clause){.name = "functions in FROM", .allows_sets = true};
    for (size_t i = 0; i < tree_count(items); i++) {
        const Tree *pair = tree_get(tree_body(tree_item(items, i)), "items");

        add_function(t, tree_item(pair, 0), &outputs);
        if (tree_get(function, "coldeflist") != NULL || tree_body(tree_item(pair, 1)) != NULL)
            translator_refuse(t, "a list of column definitions for a function");
    }
    if (t->failed)
        return range;
    CHECK(outputs.values.count > 0);
    bool is_single = outputs.values.count == 1;

    given_name = outputs.column ? outputs.column : given_name;
    for (size_t i = 0; i < outputs.values.count; i++) {
        const Target *value = &outputs.values.items[i];

        add_columns(t, range, is_single && given_name ? given_name : value->name,
                    expr_make(value->value.type, sql_format(t, "%s.c%zu", alias, i)));
    }
    if (has_ordinality)
        range_add(t, range, "ordinality",
                  expr_make(sql_type(OID_INT8), sql_format(t, "%s.ordinality", alias)));
    range->name = outputs.values.items[0].name;
    range->is_scalar = range->columns.count == 1;
    *rows = write_rows(t, &outputs, has_ordinality);
    return range;
}
