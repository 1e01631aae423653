#include "query/sql/expr/subquery.h"

#include "query/sql/expr/compare.h"
#include "query/sql/expr/composite.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/query.h"

/* Any operator and any number of columns, by looking for a row that decides, then for a NULL. */
static Expr search_rows(Translator *t, const char *symbol, Expr value, const Query *query, bool all)
{
    const char *alias = sql_new_name(t, 't');
    const char *rows = sql_format(t, "SELECT 1 FROM (%s) %s", query_rows(t, query), alias);
    const Range *range = query_range(t, query, alias);
    Exprs columns = {0};

    for (size_t i = 0; i < range->columns.count; i++)
        SQL_PUSH(t, &columns, range->columns.items[i]->value);
    CHECK(columns.count > 0);
    Expr test = compare(t, symbol, value, value.is_row ? row_of(t, &columns) : columns.items[0]);
    const char *decided =
        sql_format(t, "EXISTS (%s WHERE %s%s)", rows, all ? "NOT " : "", test.sql);
    Expr result = expr_bool(
        sql_format(t, "CASE WHEN %s THEN %s WHEN NOT EXISTS (%s WHERE %s IS NULL) THEN %s END",
                   decided, all ? "false" : "true", rows, test.sql, all ? "true" : "false"));

    result.filter = all ? NULL : sql_format(t, "(%s)", decided);
    return result;
}

static Expr compare_with_rows(Translator *t, const Tree *link, Query *query)
{
    const Tree *names = tree_get(link, "operName");
    const char *symbol = names ? tree_last_name(names) : "=";
    bool all = tree_is(link, "subLinkType", "ALL_SUBLINK");
    Expr value = analyze_expr(t, tree_get(link, "testexpr"));
    size_t width = value.is_row ? value.type.field_count : 1;

    translator_point_at(t, link);
    if (query->targets.count != width)
        translator_fail(t, SQLSTATE_SYNTAX_ERROR, "subquery has too %s columns",
                        query->targets.count > width ? "many" : "few");
    if (t->failed)
        return expr_null();
    if (type_has_form(value.type, FORM_RECORD) || !compare_has(symbol))
        return search_rows(t, symbol, value, query, all);
    Expr values[] = {value, query->targets.items[0].value};
    const char **keys = compare_operands(t, symbol, values, COUNT_OF(values));

    query->targets.items[0].value.sql = keys[1];
    return expr_bool(sql_format(t, "(%s %s %s (%s))", keys[0], symbol, all ? "ALL" : "ANY",
                                query_text(t, query)));
}

Expr analyze_subquery(Translator *t, const Tree *link)
{
    Query query = analyze_statement(t, tree_get(link, "subselect"));

    query_settle(t, &query);
    if (tree_is(link, "subLinkType", "EXISTS_SUBLINK"))
        return expr_bool(sql_format(t, "(EXISTS (%s))", query_text(t, &query)));
    if (tree_get(link, "testexpr") != NULL)
        return compare_with_rows(t, link, &query);
    translator_point_at(t, link);
    if (query.targets.count != 1)
        return expr_fail(t, SQLSTATE_SYNTAX_ERROR, "subquery must return only one column");
    SqlType type = query.targets.items[0].value.type;

    if (tree_is(link, "subLinkType", "ARRAY_SUBLINK"))
        return expr_make(type_array_of(t, type),
                         sql_format(t, "(ARRAY(%s))", query_text(t, &query)));
    /* In a cast, so that `x IN (this)` stays a list. */
    Expr value = form_cast(t, type, sql_format(t, "(%s)", query_text(t, &query)));
    Expr *result = &query.targets.items[0].value;

    if (result->exact_text != NULL) {
        result->sql = result->exact_text;
        value.exact_text = sql_format(t, "(%s)", query_text(t, &query));
    }
    return value;
}
