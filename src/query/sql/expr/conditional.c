#include "query/sql/expr/conditional.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/common_type.h"
#include "query/sql/expr/compare.h"
#include "query/sql/expr/forms.h"

/* Writes the choice among `values`, which have one form. */
typedef const char *Write(Translator *t, const Exprs *values, const void *context);

static Expr choose(Translator *t, Exprs values, const char *construct, Write *write,
                   const void *context)
{
    Exprs exact = {0};

    for (size_t i = 0; i < values.count; i++)
        SQL_PUSH(t, &exact, values.items[i]);
    SqlType type = common_type(t, values.items, values.count, SCALES_WIDEN, construct);
    Expr chosen = expr_make(type, write(t, &values, context));

    if (type_is_fixed(type) &&
        !type_is_fixed(common_form(t, exact.items, exact.count, type, SCALES_KEEP)))
        chosen.exact_text = write(t, &exact, context);
    return chosen;
}

/* The first value is that of ELSE, which weighs most in the choice of a type. */
static const char *write_case(Translator *t, const Exprs *values, const void *context)
{
    const Texts *conditions = context;
    Texts branches = {0};

    for (size_t i = 0; i < conditions->count; i++)
        SQL_PUSH(t, &branches,
                 sql_format(t, "WHEN %s THEN %s", conditions->items[i], values->items[i + 1].sql));
    return sql_format(t, "CASE %s ELSE %s END", sql_join(t, &branches, " "), values->items[0].sql);
}

Expr analyze_case(Translator *t, const Tree *node)
{
    const Tree *branches = tree_get(node, "args");
    const Tree *subject_node = tree_get(node, "arg");
    const Tree *otherwise = tree_get(node, "defresult");
    Expr subject = subject_node ? cast_settle(t, analyze_expr(t, subject_node)) : expr_null();
    Texts conditions = {0};
    Exprs values = {0};

    SQL_PUSH(t, &values, expr_null());
    for (size_t i = 0; i < tree_count(branches); i++) {
        const Tree *branch = tree_body(tree_item(branches, i));
        const Tree *when = tree_get(branch, "expr");

        SQL_PUSH(t, &conditions,
                 subject_node ? compare(t, "=", subject, analyze_expr(t, when)).sql
                              : analyze_condition(t, when, "CASE/WHEN").sql);
        SQL_PUSH(t, &values, analyze_expr(t, tree_get(branch, "result")));
    }
    if (otherwise != NULL)
        values.items[0] = analyze_expr(t, otherwise);
    return choose(t, values, "CASE", write_case, &conditions);
}

static const char *write_call(Translator *t, const Exprs *values, const void *name)
{
    return sql_format(t, "%s(%s)", (const char *)name, expr_list(t, values->items, values->count));
}

Expr analyze_coalesce(Translator *t, const Tree *node)
{
    return choose(t, analyze_list(t, tree_get(node, "args")), "COALESCE", write_call, "COALESCE");
}

/* Of equal values Postgres keeps the first. */
static const char *write_extreme(Translator *t, const Exprs *values, const void *name)
{
    Texts keys = {0};

    for (size_t i = 0; i < values->count; i++)
        SQL_PUSH(t, &keys, form_sort_key(t, values->items[i]));
    CHECK(keys.count > 0);
    if (keys.items[0] == values->items[0].sql)
        return write_call(t, values, name);
    const char *list = sql_join(t, &keys, ", ");

    return sql_format(t, "list_extract([%s], list_position([%s], %s(%s)))",
                      expr_list(t, values->items, values->count), list, (const char *)name, list);
}

Expr analyze_extreme(Translator *t, const Tree *node)
{
    const char *name = tree_is(node, "op", "IS_GREATEST") ? "GREATEST" : "LEAST";

    return choose(t, analyze_list(t, tree_get(node, "args")), name, write_extreme, name);
}

Expr conditional_nullif(Translator *t, Expr value, Expr other)
{
    Expr operands[] = {value, other};
    const char **keys = compare_operands(t, "=", operands, COUNT_OF(operands));
    SqlType type =
        sql_type_is(operands[0].type, OID_VARCHAR) ? sql_type(OID_TEXT) : operands[0].type;

    /* The result has the type of the operator's left side. Integers, floats and dates have an
     * operator for each pair. */
    if (!(type_is_integer(value.type) && type_is_integer(type)) && !type_is_float(value.type) &&
        type_category(value.type) != 'D')
        value = cast_convert(t, value, type);
    const char *test = sql_format(t, "CASE WHEN %s = %s THEN NULL", keys[0], keys[1]);
    Expr result = expr_make(value.type, sql_format(t, "%s ELSE %s END", test, value.sql));

    if (value.exact_text != NULL)
        result.exact_text = sql_format(t, "%s ELSE %s END", test, value.exact_text);
    return result;
}
