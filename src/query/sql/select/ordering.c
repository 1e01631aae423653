#include "query/sql/select/ordering.h"

#include "base/text.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/targets.h"

bool ordering_is_descending(Translator *t, const Tree *sort)
{
    const char *symbol = tree_last_name(tree_get(sort, "useOp"));

    if (symbol != NULL && strcmp(symbol, "<") != 0 && strcmp(symbol, ">") != 0)
        translator_refuse(t, "ORDER BY with operators other than < and >");
    return tree_is(sort, "sortby_dir", "SORTBY_DESC") || text_equal(symbol, ">");
}

static SortKey sort_key(Translator *t, const Tree *sort, Expr value)
{
    bool descending = ordering_is_descending(t, sort);
    bool nulls_first = tree_is(sort, "sortby_nulls", "SORTBY_NULLS_DEFAULT")
                           ? descending
                           : tree_is(sort, "sortby_nulls", "SORTBY_NULLS_FIRST");

    return (SortKey){
        form_sort_key(t, cast_settle(t, value)),
        sql_format(t, "%s NULLS %s", descending ? "DESC" : "ASC", nulls_first ? "FIRST" : "LAST")};
}

const char *ordering_item(Translator *t, const Tree *sort, Expr value)
{
    SortKey item = sort_key(t, sort, value);

    return sql_format(t, "%s %s", item.key, item.direction);
}

const char *ordering_clause(Translator *t, const SortKeys *keys)
{
    Texts items = {0};

    for (size_t i = 0; i < keys->count; i++)
        SQL_PUSH(t, &items, sql_format(t, "%s %s", keys->items[i].key, keys->items[i].direction));
    return items.count > 0 ? sql_format(t, " ORDER BY %s", sql_join(t, &items, ", ")) : "";
}

static const char *distinct_on(Translator *t, const Exprs *values, bool *has_keys)
{
    Texts keys = {0};

    for (size_t i = 0; i < values->count; i++) {
        SQL_PUSH(t, &keys, form_canonical(t, values->items[i]));
        *has_keys |= keys.items[i] != values->items[i].sql;
    }
    return sql_format(t, "DISTINCT ON (%s) ", sql_join(t, &keys, ", "));
}

const char *ordering_distinct(Translator *t, const Exprs *values)
{
    bool has_keys = false;
    const char *keyed = distinct_on(t, values, &has_keys);

    return has_keys ? keyed : "DISTINCT ";
}

static Expr result_or_expression(Translator *t, Query *query, const Tree *node, const char *clause)
{
    Target *target = targets_find(t, &query->targets, node, clause);

    return target ? target->value : analyze_expr(t, node);
}

static bool is_among(const Exprs *values, Expr value)
{
    for (size_t i = 0; i < values->count; i++)
        if (strcmp(values->items[i].sql, value.sql) == 0)
            return true;
    return false;
}

static bool are_among(const Exprs *values, const Exprs *wanted)
{
    for (size_t i = 0; i < wanted->count; i++)
        if (!is_among(values, wanted->items[i]))
            return false;
    return true;
}

/* What makes rows distinct: the results, unless there is an ON. */
static Exprs analyze_distinct(Translator *t, const Tree *nodes, bool has_on, Query *query)
{
    Exprs values = {0};
    bool has_keys = false;

    for (size_t i = 0; has_on && i < tree_count(nodes); i++)
        SQL_PUSH(t, &values, result_or_expression(t, query, tree_item(nodes, i), "DISTINCT ON"));
    if (!has_on)
        query_settle(t, query);
    for (size_t i = 0; !has_on && i < query->targets.count; i++) {
        query->targets.items[i].value.exact_text = NULL;
        SQL_PUSH(t, &values, query->targets.items[i].value);
    }
    query->distinct = has_on ? distinct_on(t, &values, &has_keys) : ordering_distinct(t, &values);
    return values;
}

void ordering_analyze(Translator *t, const Tree *select, Query *query)
{
    const Tree *sorts = tree_get(select, "sortClause");
    const Tree *distinct = tree_get(select, "distinctClause");
    bool has_on = tree_body(tree_item(distinct, 0)) != NULL;
    bool is_plain = distinct != NULL && !has_on;
    Exprs sorted = {0};

    if (tree_count(sorts) > COLUMNS_MAX || tree_count(distinct) > COLUMNS_MAX)
        translator_fail(t, SQLSTATE_TOO_MANY_COLUMNS, "target lists can have at most %d entries",
                        COLUMNS_MAX);
    Exprs distinguishing =
        distinct && !t->failed ? analyze_distinct(t, distinct, has_on, query) : (Exprs){0};

    for (size_t i = 0; i < tree_count(sorts) && !t->failed; i++) {
        const Tree *sort = tree_body(tree_item(sorts, i));
        Expr value = result_or_expression(t, query, tree_get(sort, "node"), "ORDER BY");

        if (is_plain && !is_among(&distinguishing, value))
            translator_fail(t, SQLSTATE_INVALID_COLUMN_REFERENCE,
                            "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
        if (has_on && !is_among(&distinguishing, value) && !are_among(&sorted, &distinguishing))
            translator_fail(
                t, SQLSTATE_INVALID_COLUMN_REFERENCE,
                "SELECT DISTINCT ON expressions must match initial ORDER BY expressions");
        has_on &= is_among(&distinguishing, value);
        SQL_PUSH(t, &sorted, value);
        SQL_PUSH(t, &query->order, sort_key(t, sort, value));
    }
}

SortKeys ordering_of_input(const Scope *scope)
{
    for (size_t i = 0; i < scope->ranges.count; i++)
        if (scope->ranges.items[i]->order.count > 0)
            return scope->ranges.items[i]->order;
    return (SortKeys){0};
}

const char *ordering_finish(Translator *t, const Tree *select, bool is_grouped, Query *query)
{
    const Tree *distinct = tree_get(select, "distinctClause");
    bool has_on = tree_body(tree_item(distinct, 0)) != NULL;
    SortKeys input = is_grouped ? (SortKeys){0} : ordering_of_input(t->scope);

    for (size_t i = 0; has_on && i < input.count; i++)
        SQL_PUSH(t, &query->order, input.items[i]);
    const char *clause = ordering_clause(t, &query->order);

    if (query->order.count == 0 && distinct == NULL)
        query->order = input;
    return clause;
}

static const char *limit_part(Translator *t, const Tree *node, const char *word, const char *state)
{
    if (node == NULL)
        return "";
    t->scope->clause = (Clause){.name = word};
    t->scope->first_visible = t->scope->ranges.count;
    Expr value = analyze_expr(t, node);

    if (!type_is_unknown(value.type) && type_category(value.type) != 'N')
        translator_fail(t, SQLSTATE_DATATYPE_MISMATCH,
                        "argument of %s must be type bigint, not type %s", word,
                        type_label(t, value.type));
    if (value.literal != NULL && value.literal[0] == '-')
        translator_fail(t, state, "%s must not be negative", word);
    return sql_format(t, " %s %s", word, cast_convert(t, value, sql_type(OID_INT8)).sql);
}

const char *ordering_limit(Translator *t, const Tree *select)
{
    if (tree_is(select, "limitOption", "LIMIT_OPTION_WITH_TIES"))
        translator_fail_with(t, SQLSTATE_NOT_SUPPORTED, "filter on rank() over (order by ...)",
                             "walberg does not support WITH TIES");
    const char *limit =
        limit_part(t, tree_get(select, "limitCount"), "LIMIT", SQLSTATE_INVALID_LIMIT);

    return sql_format(
        t, "%s%s", limit,
        limit_part(t, tree_get(select, "limitOffset"), "OFFSET", SQLSTATE_INVALID_OFFSET));
}
