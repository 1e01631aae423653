#include "query/sql/expr/expr.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/chance.h"
#include "query/sql/expr/compare.h"
#include "query/sql/expr/composite.h"
#include "query/sql/expr/conditional.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/function_call.h"
#include "query/sql/expr/literal.h"
#include "query/sql/expr/modifier.h"
#include "query/sql/expr/subquery.h"
#include "query/sql/expr/type_name.h"
#include "query/sql/select/grouping.h"
#include "query/sql/select/targets.h"

enum {
    /* DuckDB's time to plan a filter grows with the square of its ORs, unless they are hidden. */
    PLANNED_CHOICES_MAX = 32
};

const char *expr_list(Translator *t, const Expr *items, size_t count)
{
    Texts texts = {.items = SQL_ARRAY(t, const char *, count), .count = count};

    for (size_t i = 0; i < count; i++)
        texts.items[i] = items[i].sql;
    return sql_join(t, &texts, ", ");
}

static Expr connect(Translator *t, const Expr *conditions, size_t count, const char *word)
{
    Texts texts = {0};
    Texts filters = {0};
    bool has_filter = false;

    if (count == 1)
        return conditions[0];
    for (size_t i = 0; i < count; i++) {
        SQL_PUSH(t, &texts, conditions[i].sql);
        SQL_PUSH(t, &filters, expr_filter(conditions[i]));
        has_filter |= conditions[i].filter != NULL;
    }
    Expr result = expr_bool(sql_format(t, "(%s)", sql_join(t, &texts, word)));

    result.filter = has_filter ? sql_format(t, "(%s)", sql_join(t, &filters, word)) : NULL;
    return result;
}

Expr expr_all(Translator *t, const Expr *conditions, size_t count)
{
    Expr result = count > 0 ? connect(t, conditions, count, " AND ") : expr_bool("true");

    result.facts = (Facts){0};
    for (size_t i = 0; i < count && !t->failed; i++)
        for (size_t fact = 0; fact < conditions[i].facts.count; fact++)
            SQL_PUSH(t, &result.facts, conditions[i].facts.items[fact]);
    return result;
}

Expr expr_any(Translator *t, const Expr *conditions, size_t count)
{
    Expr result = count > 0 ? connect(t, conditions, count, " OR ") : expr_bool("false");

    if (count > PLANNED_CHOICES_MAX)
        result.filter = sql_format(t, "coalesce(%s, false)", expr_filter(result));
    return result;
}

static Expr negate_if(Translator *t, bool negates, Expr condition)
{
    return negates ? expr_bool(sql_format(t, "(NOT %s)", condition.sql)) : condition;
}

Expr analyze_condition(Translator *t, const Tree *node, const char *construct)
{
    Expr value = analyze_expr(t, node);

    if (!cast_is_implicit(value.type, sql_type(OID_BOOL)))
        return expr_fail(t, SQLSTATE_DATATYPE_MISMATCH,
                         "argument of %s must be type boolean, not type %s", construct,
                         type_label(t, value.type));
    return cast_convert(t, value, sql_type(OID_BOOL));
}

static Expr analyze_logic(Translator *t, const Tree *node)
{
    const Tree *nodes = tree_get(node, "args");
    bool is_and = tree_is(node, "boolop", "AND_EXPR");
    bool is_not = tree_is(node, "boolop", "NOT_EXPR");
    Exprs conditions = {0};

    for (size_t i = 0; i < tree_count(nodes); i++)
        SQL_PUSH(t, &conditions,
                 analyze_condition(t, tree_item(nodes, i),
                                   is_and   ? "AND"
                                   : is_not ? "NOT"
                                            : "OR"));
    return is_and ? expr_all(t, conditions.items, conditions.count)
                  : negate_if(t, is_not, expr_any(t, conditions.items, conditions.count));
}

static Expr between(Translator *t, Expr value, Expr least, Expr most)
{
    Expr both[2];

    both[0] = compare(t, ">=", value, least);
    both[1] = compare(t, "<=", value, most);
    return expr_all(t, both, COUNT_OF(both));
}

/* IN and BETWEEN. */
static Expr analyze_list_operator(Translator *t, const Tree *node, Expr value, const Tree *list)
{
    const char *kind = tree_text(node, "kind");
    Exprs items = analyze_list(t, tree_get(list, "items"));

    translator_point_at(t, node);
    if (t->failed)
        return expr_null();
    if (strcmp(kind, "AEXPR_IN") == 0)
        return negate_if(t, strcmp(tree_last_name(tree_get(node, "name")), "<>") == 0,
                         compare_in(t, value, items.items, items.count));
    Expr orders[2] = {between(t, value, items.items[0], items.items[1])};
    bool is_symmetric = strstr(kind, "_SYM") != NULL;

    if (is_symmetric)
        orders[1] = between(t, value, items.items[1], items.items[0]);
    return negate_if(t, strstr(kind, "_NOT_") != NULL, expr_any(t, orders, is_symmetric ? 2 : 1));
}

static Expr analyze_operator(Translator *t, const Tree *node)
{
    const char *symbol = tree_last_name(tree_get(node, "name"));
    const Tree *left_node = tree_get(node, "lexpr");
    const Tree *list = tree_get(tree_get(node, "rexpr"), "List");
    Expr left = left_node ? analyze_expr(t, left_node) : expr_null();

    if (list != NULL)
        return analyze_list_operator(t, node, left, list);
    Expr right = analyze_expr(t, tree_get(node, "rexpr"));
    bool is_all = tree_is(node, "kind", "AEXPR_OP_ALL");
    bool is_same = tree_is(node, "kind", "AEXPR_NOT_DISTINCT");

    translator_point_at(t, node);
    if (is_all || tree_is(node, "kind", "AEXPR_OP_ANY"))
        return compare_each(t, symbol, left, right, is_all);
    if (is_same || tree_is(node, "kind", "AEXPR_DISTINCT"))
        return negate_if(t, is_same, compare_distinct(t, left, right));
    if (tree_is(node, "kind", "AEXPR_NULLIF"))
        return conditional_nullif(t, left, right);
    if (left_node != NULL && compare_has(symbol))
        return compare(t, symbol, left, right);
    return call_operator(t, symbol, left_node ? &left : NULL, right);
}

/* A record is NULL, or not NULL, only if all its fields are. */
static Expr analyze_null_test(Translator *t, const Tree *node)
{
    const char *test = tree_is(node, "nulltesttype", "IS_NULL") ? "IS NULL" : "IS NOT NULL";
    Expr value = analyze_expr(t, tree_get(node, "arg"));
    Exprs each = {0};

    if (!type_has_form(value.type, FORM_RECORD))
        return expr_bool(sql_format(t, "(%s %s)", value.sql, test));
    for (size_t i = 0; i < value.type.field_count; i++)
        SQL_PUSH(t, &each, expr_bool(sql_format(t, "(%s %s)", form_field(t, value, i).sql, test)));
    return expr_all(t, each.items, each.count);
}

static Expr analyze_truth_test(Translator *t, const Tree *node)
{
    const char *test = tree_text(node, "booltesttype");
    Expr value = analyze_condition(t, tree_get(node, "arg"), "IS");

    return expr_bool(sql_format(t, "(%s IS %sDISTINCT FROM %s)", value.sql,
                                strstr(test, "_NOT_") ? "" : "NOT ",
                                strstr(test, "TRUE")    ? "true"
                                : strstr(test, "FALSE") ? "false"
                                                        : "NULL"));
}

static Expr analyze_cast(Translator *t, const Tree *node)
{
    const Tree *argument = tree_get(node, "arg");
    SqlType type = type_named(t, tree_get(node, "typeName"));

    if (type.is_array && tree_get(argument, "A_ArrayExpr") != NULL)
        return analyze_array_as(t, tree_body(argument), type);
    Expr value = analyze_expr(t, argument);

    if (!type_is_unknown(value.type))
        translator_point_at(t, node);
    return cast_explicit(t, value, type);
}

static Expr analyze_collation(Translator *t, const Tree *node)
{
    static const char *const by_bytes[] = {"default", "C", "POSIX", "ucs_basic"};
    const char *name = tree_last_name(tree_get(node, "collname"));

    for (size_t i = 0; i < COUNT_OF(by_bytes); i++)
        if (strcmp(name, by_bytes[i]) == 0)
            return analyze_expr(t, tree_get(node, "arg"));
    return expr_fail_with(t, SQLSTATE_UNDEFINED_OBJECT,
                          "walberg sorts text by its bytes, as \"C\" does",
                          "collation \"%s\" for encoding \"UTF8\" does not exist", name);
}

/* current_date and the like are builtins of those names. */
static Expr analyze_keyword(Translator *t, const Tree *node)
{
    Expr value = call_function(t, target_keyword(t, node), NULL, 0);
    int64_t digits = tree_number(node, "typmod");

    return digits < 0 ? value
                      : modifier_apply(t, value, (int32_t)MIN_OF(digits, SECOND_DIGITS_MAX));
}

static const struct {
    const char *kind;
    Expr (*analyze)(Translator *t, const Tree *body);
} analyzers[] = {
    {"A_Const", analyze_constant},
    {"ColumnRef", analyze_column},
    {"A_Expr", analyze_operator},
    {"ParamRef", analyze_parameter},
    {"FuncCall", analyze_call},
    {"TypeCast", analyze_cast},
    {"BoolExpr", analyze_logic},
    {"NullTest", analyze_null_test},
    {"BooleanTest", analyze_truth_test},
    {"SubLink", analyze_subquery},
    {"CaseExpr", analyze_case},
    {"CoalesceExpr", analyze_coalesce},
    {"MinMaxExpr", analyze_extreme},
    {"A_ArrayExpr", analyze_array},
    {"RowExpr", analyze_row},
    {"A_Indirection", analyze_indirection},
    {"CollateClause", analyze_collation},
    {"SQLValueFunction", analyze_keyword},
    {"GroupingFunc", analyze_grouping_function},
};

static Expr dispatch(Translator *t, const Tree *node)
{
    const char *kind = tree_kind(node);

    translator_point_at(t, tree_body(node));
    for (size_t i = 0; i < COUNT_OF(analyzers); i++)
        if (strcmp(kind, analyzers[i].kind) == 0)
            return analyzers[i].analyze(t, tree_body(node));
    return expr_refuse(t, sql_format(t, "this kind of expression (%s)", kind));
}

Expr analyze_expr(Translator *t, const Tree *node)
{
    Scope *scope = t->scope;
    const RangeColumn *loose = scope->loose;
    uint64_t earlier = t->dependencies;
    size_t first_draw = t->draws.count;

    if (t->failed)
        return expr_null();
    translator_count_part(t);
    t->dependencies = 0;
    Expr value = dispatch(t, node);

    chance_bind(t, first_draw, &value);
    value.is_constant = t->dependencies == 0;
    t->dependencies |= earlier;
    if (!value.is_constant && grouping_match(t, scope, &value))
        scope->loose = loose;
    return t->failed ? expr_null() : value;
}

Exprs analyze_list(Translator *t, const Tree *nodes)
{
    size_t count = tree_count(nodes);
    Exprs values = {SQL_ARRAY(t, Expr, count), count, count};

    for (size_t i = 0; i < count; i++)
        values.items[i] = analyze_expr(t, tree_item(nodes, i));
    return values;
}
