#include "query/sql/expr/subquery.h"

#include "query/sql/expr/compare.h"
#include "query/sql/expr/composite.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/query.h"

/* A comparison with each row of a subquery. */
typedef struct {
    const char *from;
    Exprs sought;
    Exprs columns;
    Expr test;
} Search;

static Search search_of(Translator *t, const char *symbol, Expr value, const Query *query)
{
    const char *alias = sql_new_name(t, 't');
    const Range *range = query_range(t, query, alias);
    Search search = {.from = sql_format(t, "FROM (%s) %s", query_rows(t, query), alias)};

    for (size_t i = 0; i < range->columns.count; i++) {
        SQL_PUSH(t, &search.sought, value.is_row ? value.members[i] : value);
        SQL_PUSH(t, &search.columns, range->columns.items[i]->value);
    }
    CHECK(search.columns.count > 0);
    search.test = compare(t, symbol, value,
                          value.is_row ? row_of(t, &search.columns) : search.columns.items[0]);
    return search;
}

static const char *exists_where(Translator *t, const Search *search, const char *condition)
{
    return sql_format(t, "EXISTS (SELECT 1 %s WHERE %s)", search->from, condition);
}

/* The test can be NULL only where a value is, which spares trying every pair of rows. */
static const char *exists_unknown(Translator *t, const Search *search, const Exprs *side)
{
    Texts nulls = {0};

    for (size_t i = 0; i < side->count; i++)
        SQL_PUSH(t, &nulls, sql_format(t, "%s IS NULL", side->items[i].sql));
    return exists_where(
        t, search,
        sql_format(t, "(%s) AND %s IS NULL", sql_join(t, &nulls, " OR "), search->test.sql));
}

/* DuckDB's IN for several columns is a plain join. It gives NULL for some rows that differ, and
 * takes no correlated subquery. */
static const char *joins_equal(Translator *t, const Search *search)
{
    Texts sought = {0};
    Texts columns = {0};

    for (size_t i = 0; i < search->columns.count; i++) {
        Expr pair[] = {search->sought.items[i], search->columns.items[i]};
        const char **keys = compare_operands(t, "=", pair, COUNT_OF(pair));

        SQL_PUSH(t, &sought, keys[0]);
        SQL_PUSH(t, &columns, keys[1]);
    }
    return sql_format(t, "(%s) IN (SELECT %s %s)", sql_join(t, &sought, ", "),
                      sql_join(t, &columns, ", "), search->from);
}

/* Any operator and any number of columns, by looking for a row that decides, then for a NULL. */
static Expr search_rows(Translator *t, const char *symbol, Expr value, const Query *query, bool all)
{
    Search search = search_of(t, symbol, value, query);
    bool joins =
        !all && strcmp(symbol, "=") == 0 && search.columns.count > 1 && !query->is_correlated;
    const char *decided =
        joins ? joins_equal(t, &search)
              : exists_where(t, &search, sql_format(t, "%s%s", all ? "NOT " : "", search.test.sql));
    const char *unknown =
        compare_has(symbol)
            ? sql_format(t, "%s OR %s", exists_unknown(t, &search, &search.sought),
                         exists_unknown(t, &search, &search.columns))
            : exists_where(t, &search, sql_format(t, "%s IS NULL", search.test.sql));
    Expr result = expr_bool(sql_format(t, "CASE WHEN %s THEN %s WHEN NOT (%s) THEN %s END", decided,
                                       all ? "false" : "true", unknown, all ? "true" : "false"));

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
