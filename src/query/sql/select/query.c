#include "query/sql/select/query.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/common_type.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/from.h"
#include "query/sql/select/grouping.h"
#include "query/sql/select/ordering.h"
#include "query/sql/select/pruning.h"
#include "query/sql/select/set_operation.h"
#include "query/sql/select/targets.h"
#include "query/sql/select/with.h"

static const Clause result_clause = {
    .name = "SELECT", .allows_aggregates = true, .allows_windows = true, .allows_sets = true};

static const char *where_clause(Translator *t, const Tree *node)
{
    if (node == NULL)
        return "";
    t->scope->clause = (Clause){.name = "WHERE"};
    Expr condition = analyze_condition(t, node, "WHERE");

    pruning_apply(t, condition);
    return sql_format(t, " WHERE %s", expr_filter(condition));
}

static const char *having_condition(Translator *t, const Tree *node)
{
    if (node == NULL)
        return NULL;
    t->scope->clause = (Clause){.name = "HAVING", .allows_aggregates = true};
    return analyze_condition(t, node, "HAVING").sql;
}

static void analyze_plain(Translator *t, const Tree *select, Query *query)
{
    Scope *scope = t->scope;
    const char *from = analyze_from(t, tree_get(select, "fromClause"));
    const char *where = where_clause(t, tree_get(select, "whereClause"));

    scope->windows = tree_get(select, "windowClause");
    scope->clause = result_clause;
    query->targets = targets_list(t, tree_get(select, "targetList"));
    const char *groups = grouping_analyze(t, select, &query->targets);

    scope->clause = result_clause;
    for (size_t i = 0; i < query->targets.count; i++)
        target_analyze(t, &query->targets.items[i]);
    ordering_analyze(t, select, query);
    const char *having = having_condition(t, tree_get(select, "havingClause"));
    const char *grouping = grouping_finish(t, groups, having, &query->targets);
    bool is_grouped = *grouping != '\0' || scope->aggregate != NULL;
    const char *order = ordering_finish(t, select, is_grouped, query);

    query->rest = sql_format(t, "%s%s%s%s", grouping_join_sets(t, from), where, grouping, order);
}

/* Returns the rows' text, and their columns in `columns`. */
static const char *analyze_values(Translator *t, const Tree *lists, Targets *columns)
{
    size_t height = tree_count(lists);
    size_t width = tree_count(tree_get(tree_body(tree_item(lists, 0)), "items"));
    Texts rows = {0};

    t->scope->clause = (Clause){.name = "VALUES"};
    for (size_t row = 0; row < height; row++)
        if (tree_count(tree_get(tree_body(tree_item(lists, row)), "items")) != width)
            translator_fail(t, SQLSTATE_SYNTAX_ERROR, "VALUES lists must all be the same length");
    if (t->failed)
        return "";
    Expr *cells = SQL_ARRAY(t, Expr, height * width);

    for (size_t column = 0; column < width; column++) {
        Expr *values = cells + column * height;

        for (size_t row = 0; row < height; row++)
            values[row] = analyze_expr(
                t, tree_item(tree_get(tree_body(tree_item(lists, row)), "items"), column));
        SQL_PUSH(t, columns,
                 (Target){.name = sql_format(t, "column%zu", column + 1),
                          .value.type = common_type(t, values, height, SCALES_KEEP, "VALUES")});
    }
    for (size_t row = 0; row < height; row++) {
        Texts values = {0};

        for (size_t column = 0; column < width; column++)
            SQL_PUSH(t, &values, cells[column * height + row].sql);
        SQL_PUSH(t, &rows, sql_format(t, "(%s)", sql_join(t, &values, ", ")));
    }
    return sql_format(t, "VALUES %s", sql_join(t, &rows, ", "));
}

/* VALUES and set operations are read by a SELECT of our own, which can convert and sort them. */
static void analyze_derived(Translator *t, const Tree *select, Query *query)
{
    const Tree *lists = tree_get(select, "valuesLists");
    Targets columns = {0};
    const char *rows =
        lists ? analyze_values(t, lists, &columns) : analyze_set_operation(t, select, &columns);
    const char *alias = sql_new_name(t, 't');
    Range *range = query_range(t, &(Query){.targets = columns}, alias);
    Texts names = {0};

    SQL_PUSH(t, &t->scope->ranges, range);
    for (size_t i = 0; i < columns.count; i++) {
        SQL_PUSH(t, &names, sql_format(t, "c%zu", i));
        SQL_PUSH(t, &query->targets,
                 (Target){.name = columns.items[i].name,
                          .value = range->columns.items[i]->value,
                          .is_analyzed = true});
    }
    t->scope->clause = (Clause){.name = "ORDER BY"};
    ordering_analyze(t, select, query);
    query->rest = sql_format(t, " FROM (%s) %s(%s)%s", rows, alias,
                             names.count > 0 ? sql_join(t, &names, ", ") : "c0",
                             ordering_clause(t, &query->order));
}

static void refuse_writing(Translator *t, const char *what)
{
    translator_fail_with(t, SQLSTATE_READ_ONLY, "walberg only reads: write to the source database",
                         "cannot execute %s in a read-only transaction", what);
}

/* Leaving out rows early changes what these give. */
static bool depends_on_all_rows(const Scope *scope, const Tree *select)
{
    return scope->has_windows || scope->has_grouping_sets || tree_get(select, "limitCount") ||
           tree_get(select, "limitOffset") ||
           tree_body(tree_item(tree_get(select, "distinctClause"), 0));
}

Query analyze_query(Translator *t, const Tree *select)
{
    Query query = {.with = "", .distinct = "", .rest = ""};
    Scope *scope = SQL_ARRAY(t, Scope, 1);
    size_t first_draw = t->draws.count;
    uint64_t earlier = t->dependencies;

    if (tree_get(select, "intoClause") != NULL)
        refuse_writing(t, "SELECT INTO");
    if (tree_get(select, "lockingClause") != NULL)
        refuse_writing(t, "SELECT with a lock on rows");
    if (t->failed)
        return query;
    t->dependencies = 0;
    scope_enter(t, scope);
    query.with = analyze_with(t, tree_get(select, "withClause"));
    if (tree_get(select, "valuesLists") != NULL || tree_get(select, "larg") != NULL)
        analyze_derived(t, select, &query);
    else
        analyze_plain(t, select, &query);
    query.rest = sql_format(t, "%s%s", query.rest, ordering_limit(t, select));
    for (size_t i = 0; i < query.targets.count; i++) {
        Origin *origin = &query.targets.items[i].value.origin;

        if (origin->prunable_in != scope || depends_on_all_rows(scope, select))
            origin->prunable_in = NULL;
    }
    scope_leave(t);
    query.is_correlated = (t->dependencies & ~DEPENDS_ON_RUN) != 0;
    t->dependencies |= earlier | DEPENDS_ON_RUN;
    t->draws.count = first_draw;
    return query;
}

Query analyze_statement(Translator *t, const Tree *statement)
{
    if (tree_get(statement, "SelectStmt") == NULL)
        refuse_writing(t, "a statement that changes rows");
    return analyze_query(t, tree_body(statement));
}

void query_settle(Translator *t, Query *query)
{
    for (size_t i = 0; i < query->targets.count; i++) {
        Expr *value = &query->targets.items[i].value;

        *value = cast_settle(t, *value);
    }
}

static const char *write_query(Translator *t, const Query *query, bool is_for_from)
{
    Texts results = {0};

    for (size_t i = 0; i < query->targets.count; i++) {
        const Expr *value = &query->targets.items[i].value;

        SQL_PUSH(t, &results, sql_format(t, "%s AS c%zu", value->sql, i));
        if (is_for_from && value->exact_text != NULL)
            SQL_PUSH(t, &results, sql_format(t, "%s AS e%zu", value->exact_text, i));
    }
    if (results.count == 0)
        SQL_PUSH(t, &results, "true AS c0");
    for (size_t i = 0; is_for_from && i < query->order.count; i++)
        SQL_PUSH(t, &results, sql_format(t, "%s AS o%zu", query->order.items[i].key, i));
    return sql_format(t, "%sSELECT %s%s%s", query->with, query->distinct,
                      sql_join(t, &results, ", "), query->rest);
}

const char *query_text(Translator *t, const Query *query)
{
    return write_query(t, query, false);
}

const char *query_rows(Translator *t, const Query *query)
{
    return write_query(t, query, true);
}

Range *query_range(Translator *t, const Query *query, const char *alias)
{
    Range *range = SQL_ARRAY(t, Range, 1);

    for (size_t i = 0; i < query->order.count; i++)
        SQL_PUSH(t, &range->order,
                 (SortKey){sql_format(t, "%s.o%zu", alias, i), query->order.items[i].direction});
    for (size_t i = 0; i < query->targets.count; i++) {
        const Target *result = &query->targets.items[i];
        Expr value = expr_make(result->value.type, sql_format(t, "%s.c%zu", alias, i));

        if (result->value.exact_text != NULL)
            value.exact_text = sql_format(t, "%s.e%zu", alias, i);
        value.origin = result->value.origin;
        if (value.origin.prunable_in != NULL)
            value.origin.prunable_in = t->scope;
        range_add(t, range, result->name, value);
    }
    return range;
}
