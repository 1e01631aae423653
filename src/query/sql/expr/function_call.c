#include "query/sql/expr/function_call.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/named_arguments.h"
#include "query/sql/expr/window.h"
#include "query/sql/select/ordering.h"

static bool is_aggregate(BuiltinKind kind)
{
    return kind == BUILTIN_AGGREGATE || kind == BUILTIN_ORDERED;
}

static bool names_aggregate(const char *name)
{
    size_t count;
    const Builtin *const *overloads = builtin_find(name, &count);

    return count > 0 && is_aggregate(overloads[0]->kind);
}

static void check_place(Translator *t, const char *name, const Clause *clause, bool has_window)
{
    if (has_window && !clause->allows_windows)
        translator_fail(t, SQLSTATE_WINDOWING_ERROR, "window functions are not allowed in %s",
                        clause->name);
    if (!has_window && names_aggregate(name) && !clause->allows_aggregates)
        translator_fail(t, SQLSTATE_GROUPING_ERROR, "aggregate functions are not allowed in %s",
                        clause->name);
}

static void check_kind(const Call *call, const Tree *node, const Clause *clause)
{
    Translator *t = call->translator;
    BuiltinKind kind = call->builtin->kind;
    bool has_window = tree_get(node, "over") != NULL;

    if (!is_aggregate(kind) &&
        (call->is_distinct || tree_get(node, "agg_order") || tree_get(node, "agg_filter") ||
         (kind != BUILTIN_WINDOW && (has_window || tree_flag(node, "agg_star")))))
        translator_fail(t, SQLSTATE_WRONG_OBJECT_TYPE, "%s is not an aggregate function",
                        call->name);
    if (kind == BUILTIN_WINDOW && !has_window)
        translator_fail(t, SQLSTATE_WRONG_OBJECT_TYPE, "window function %s requires an OVER clause",
                        call->name);
    if ((kind == BUILTIN_ORDERED) != tree_flag(node, "agg_within_group"))
        translator_fail(t, SQLSTATE_WRONG_OBJECT_TYPE, "WITHIN GROUP is %s for %s",
                        kind == BUILTIN_ORDERED ? "required" : "not allowed", call->name);
    if (has_window && (call->is_distinct || tree_get(node, "agg_order")))
        translator_refuse(t, "DISTINCT or ORDER BY in the arguments of a window function");
    if (kind == BUILTIN_SET && !clause->allows_sets)
        translator_fail(t, SQLSTATE_NOT_SUPPORTED, "set-returning functions are not allowed in %s",
                        clause->name);
}

static Exprs analyze_arguments(Translator *t, const char *name, const Tree *node)
{
    if (tree_flag(node, "func_variadic"))
        translator_refuse(t, "VARIADIC");
    return analyze_named_arguments(t, name, tree_get(node, "args"));
}

static Expr as_distinguished(const Call *call, Expr value)
{
    const char *canonical = call->is_distinct ? form_canonical(call->translator, value) : value.sql;

    if (call->is_distinct && (canonical != value.sql || value.exact_text != NULL))
        return expr_make(value.type, canonical);
    return value;
}

/* WITHIN GROUP adds what it sorts to the arguments. */
static void analyze_order(Call *call, const Tree *node, Exprs *arguments)
{
    Translator *t = call->translator;
    const Tree *sorts = tree_get(node, "agg_order");
    Texts items = {0};

    for (size_t i = 0; i < tree_count(sorts); i++) {
        const Tree *sort = tree_body(tree_item(sorts, i));
        Expr value = as_distinguished(call, analyze_expr(t, tree_get(sort, "node")));

        SQL_PUSH(t, &items, ordering_item(t, sort, value));
        call->is_descending = ordering_is_descending(t, sort);
        if (tree_flag(node, "agg_within_group"))
            SQL_PUSH(t, arguments, value);
    }
    if (items.count > 0)
        call->order = sql_format(t, " ORDER BY %s", sql_join(t, &items, ", "));
}

/* DuckDB works the arguments out also for the rows that FILTER rejects, where they may fail. */
static void apply_filter(Call *call, Expr condition, Exprs *arguments)
{
    Translator *t = call->translator;

    call->filter = sql_format(t, " FILTER (WHERE %s)", condition.sql);
    for (size_t i = 0; i < arguments->count && !(call->is_distinct && call->order != NULL); i++) {
        Expr *argument = &arguments->items[i];

        if (!argument->is_constant && argument->origin.scan == NULL && argument->members == NULL)
            *argument = expr_make(argument->type, sql_format(t, "CASE WHEN %s THEN %s END",
                                                             condition.sql, argument->sql));
    }
}

static void analyze_parts(Call *call, const Tree *node)
{
    Translator *t = call->translator;
    const Tree *filter = tree_get(node, "agg_filter");
    Exprs arguments = analyze_arguments(t, call->name, node);

    analyze_order(call, node, &arguments);
    if (filter != NULL)
        apply_filter(call, analyze_condition(t, filter, "FILTER"), &arguments);
    if (tree_get(node, "over") != NULL)
        call->window = analyze_window(t, tree_get(node, "over"));
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = as_distinguished(call, arguments.items[i]);
    call->arguments = arguments.items;
    call->count = arguments.count;
}

/* text(x) and date(x) are casts. */
static bool is_cast(const Call *call, SqlType *type)
{
    const BaseType *base = base_type_named(call->name);
    size_t overloads;

    (void)builtin_find(call->name, &overloads);
    return overloads == 0 && call->count == 1 && base != NULL && sql_type_find(base->oid, type);
}

static const char *function_name(Translator *t, const Tree *names)
{
    const char *name = tree_last_name(names);
    const char *schema =
        tree_count(names) > 1 ? tree_string(tree_item(names, tree_count(names) - 2)) : "pg_catalog";

    if (strcmp(schema, "pg_catalog") == 0 || strcmp(schema, "information_schema") == 0)
        return name;
    return sql_format(t, "%s.%s", schema, name);
}

Expr analyze_call_into(Translator *t, const Tree *node, Call *call)
{
    Scope *scope = t->scope;
    Clause clause = scope->clause;
    uint64_t earlier = t->dependencies;
    size_t first_draw = t->draws.count;
    bool has_window = tree_get(node, "over") != NULL;
    SqlType type;

    *call = (Call){.translator = t,
                   .name = function_name(t, tree_get(node, "funcname")),
                   .is_distinct = tree_flag(node, "agg_distinct")};
    bool aggregates = !has_window && names_aggregate(call->name);

    translator_point_at(t, node);
    check_place(t, call->name, &clause, has_window);
    if (aggregates || has_window)
        scope->clause = (Clause){.name = aggregates ? "an aggregate's arguments"
                                                    : "a window function's arguments",
                                 .allows_aggregates = has_window && clause.allows_aggregates};
    t->dependencies = 0;
    analyze_parts(call, node);
    translator_point_at(t, node);
    if (aggregates && (t->dependencies & ~DEPENDS_ON_RUN) != 0 &&
        (t->dependencies & scope_bit(scope)) == 0)
        translator_refuse(t, "an aggregate in a subquery over only the outer query's columns");
    t->dependencies |= earlier;
    scope->clause = clause;
    scope->has_windows |= has_window;
    /* Draws that are made for each of many rows cannot be bound outside. */
    if (aggregates || has_window)
        t->draws.count = first_draw;
    if (is_cast(call, &type))
        return cast_convert(t, call->arguments[0], type);
    if (!call_resolve(call))
        return expr_null();
    check_kind(call, node, &clause);
    Expr result = t->failed ? expr_null() : call_translate(call);

    if (aggregates)
        scope->aggregate = result.sql;
    return result;
}

Expr analyze_call(Translator *t, const Tree *node)
{
    Call call;

    return analyze_call_into(t, node, &call);
}
