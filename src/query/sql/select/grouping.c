#include "query/sql/select/grouping.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/targets.h"

static const Group *find_group(const Scope *scope, const char *sql)
{
    for (size_t i = 0; i < scope->groups.count; i++)
        if (strcmp(scope->groups.items[i].sql, sql) == 0)
            return &scope->groups.items[i];
    return NULL;
}

static void take_group(Translator *t, const Group *group, Expr *value)
{
    value->exact_text = NULL;
    value->members = NULL;
    value->is_row = false;
    /* The key is NULL also in a grouping set that leaves it out. */
    if (group->key != group->sql)
        value->sql = sql_format(t, "CASE WHEN %s IS NOT NULL THEN any_value(%s) END", group->key,
                                group->sql);
}

bool grouping_match(Translator *t, const Scope *scope, Expr *value)
{
    const Group *group = scope->clause.allows_aggregates ? find_group(scope, value->sql) : NULL;

    if (group != NULL)
        take_group(t, group, value);
    return group != NULL;
}

static bool key_is_grouped(const Scope *scope, const Range *range)
{
    const Relation *table = range->table;
    bool has_key = false;

    for (size_t i = 0; table != NULL && i < table->column_count; i++) {
        if (table->columns[i].key_place == 0)
            continue;
        if (find_group(scope, range->columns.items[i]->value.sql) == NULL)
            return false;
        has_key = true;
    }
    return has_key && !scope->has_grouping_sets;
}

Expr grouping_use_column(Translator *t, Scope *scope, const RangeColumn *column)
{
    Expr value = column->value;

    if (!scope->clause.allows_aggregates || grouping_match(t, scope, &value))
        return value;
    if (scope->groups.count > 0 && key_is_grouped(scope, column->range)) {
        SQL_PUSH(t, &scope->implied_groups, value.sql);
    } else if (scope->loose == NULL) {
        RangeColumn *loose = SQL_ARRAY(t, RangeColumn, 1);

        *loose = *column;
        scope->loose = loose;
        scope->loose_position = t->position;
    }
    return value;
}

const char *grouping_use_set(Translator *t, const char *rows)
{
    Scope *scope = t->scope;
    size_t index = 0;

    while (index < scope->joined_sets.count && strcmp(scope->joined_sets.items[index], rows) != 0)
        index++;
    if (index == scope->joined_sets.count) {
        if (!scope->clause.joins_sets)
            return sql_format(t, "unnest(%s)", rows);
        if (index == 0)
            scope->joined_sets_alias = sql_new_name(t, 't');
        SQL_PUSH(t, &scope->joined_sets, rows);
    }
    return sql_format(t, "%s.c%zu", scope->joined_sets_alias, index);
}

const char *grouping_join_sets(Translator *t, const char *from)
{
    const Scope *scope = t->scope;
    Texts columns = {0};

    for (size_t i = 0; i < scope->joined_sets.count; i++)
        SQL_PUSH(t, &columns, sql_format(t, "unnest(%s) AS c%zu", scope->joined_sets.items[i], i));
    if (columns.count == 0)
        return from;
    return sql_format(t, "%s%s (SELECT %s) %s", from, *from != '\0' ? "," : " FROM",
                      sql_join(t, &columns, ", "), scope->joined_sets_alias);
}

typedef LIST(Target *) Named;

static const char *add_group(Translator *t, const Tree *node, Targets *targets, Named *named)
{
    Target *target = targets_find(t, targets, node, "GROUP BY");

    if (target != NULL && !target->is_analyzed) {
        target_analyze(t, target);
        target->value = cast_settle(t, target->value);
        SQL_PUSH(t, named, target);
    }
    Expr value = target ? target->value : cast_settle(t, analyze_expr(t, node));
    Group group = {value.sql, form_canonical(t, value)};

    if (t->scope->groups.count >= COLUMNS_MAX)
        translator_fail(t, SQLSTATE_TOO_MANY_COLUMNS, "GROUP BY can have at most %d entries",
                        COLUMNS_MAX);
    SQL_PUSH(t, &t->scope->groups, group);
    return group.key;
}

static const char *add_items(Translator *t, const Tree *nodes, Targets *targets, Named *named);

static const char *add_item(Translator *t, const Tree *node, Targets *targets, Named *named)
{
    const Tree *set = tree_get(node, "GroupingSet");
    const Tree *row = tree_get(node, "RowExpr");

    if (tree_is(row, "row_format", "COERCE_IMPLICIT_CAST"))
        return sql_format(t, "(%s)", add_items(t, tree_get(row, "args"), targets, named));
    if (set == NULL)
        return add_group(t, node, targets, named);
    t->scope->has_grouping_sets = true;
    return sql_format(t, "%s(%s)",
                      tree_is(set, "kind", "GROUPING_SET_ROLLUP") ? "ROLLUP "
                      : tree_is(set, "kind", "GROUPING_SET_CUBE") ? "CUBE "
                      : tree_is(set, "kind", "GROUPING_SET_SETS") ? "GROUPING SETS "
                                                                  : "",
                      add_items(t, tree_get(set, "content"), targets, named));
}

static const char *add_items(Translator *t, const Tree *nodes, Targets *targets, Named *named)
{
    Texts items = {0};

    for (size_t i = 0; i < tree_count(nodes) && !t->failed; i++)
        SQL_PUSH(t, &items, add_item(t, tree_item(nodes, i), targets, named));
    return sql_join(t, &items, ", ");
}

const char *grouping_analyze(Translator *t, const Tree *select, Targets *targets)
{
    Scope *scope = t->scope;
    Named named = {0};

    scope->clause = (Clause){.name = "GROUP BY", .allows_sets = true, .joins_sets = true};
    const char *items = add_items(t, tree_get(select, "groupClause"), targets, &named);

    if (tree_flag(select, "groupDistinct") && scope->has_grouping_sets)
        translator_refuse(t, "GROUP BY DISTINCT");
    for (size_t i = 0; i < named.count && !t->failed; i++)
        take_group(t, find_group(scope, named.items[i]->value.sql), &named.items[i]->value);
    return items;
}

static void check_loose(Translator *t, const Scope *scope)
{
    const RangeColumn *loose = scope->loose;

    if (loose == NULL)
        return;
    const char *table = loose->range->name;

    t->position = scope->loose_position;
    translator_fail(
        t, SQLSTATE_GROUPING_ERROR,
        "column \"%s%s%s\" must appear in the GROUP BY clause or be used in an aggregate function",
        table ? table : "", table ? "." : "", loose->name);
}

/* A function such as pg_typeof leaves its argument out. */
static bool shows_aggregate(const Scope *scope, const Targets *targets)
{
    for (size_t i = 0; scope->aggregate != NULL && i < targets->count; i++)
        if (strstr(targets->items[i].value.sql, scope->aggregate) != NULL)
            return true;
    return false;
}

const char *grouping_finish(Translator *t, const char *items, const char *having,
                            const Targets *targets)
{
    const Scope *scope = t->scope;

    if (*items == '\0' && scope->aggregate == NULL && having == NULL)
        return "";
    check_loose(t, scope);
    if (scope->groups.count > 0 || (*items != '\0' && strcmp(items, "()") != 0))
        return sql_format(t, " GROUP BY %s%s%s%s%s", items,
                          scope->implied_groups.count > 0 ? ", " : "",
                          sql_join(t, &scope->implied_groups, ", "), having ? " HAVING " : "",
                          having ? having : "");
    /* There is one group. DuckDB's GROUP BY () would lose it in a correlated subquery of no rows.
     */
    if (having == NULL && shows_aggregate(scope, targets))
        return "";
    return sql_format(t, " HAVING count(*) >= 0 AND %s", having ? having : "true");
}

Expr analyze_grouping_function(Translator *t, const Tree *node)
{
    Scope *scope = t->scope;
    Clause clause = scope->clause;
    Texts keys = {0};

    if (!clause.allows_aggregates)
        return expr_fail(t, SQLSTATE_GROUPING_ERROR, "grouping operations are not allowed in %s",
                         clause.name);
    scope->clause = (Clause){.name = "GROUPING"};
    Exprs arguments = analyze_list(t, tree_get(node, "args"));

    scope->clause = clause;
    for (size_t i = 0; i < arguments.count; i++) {
        const Group *group = find_group(scope, arguments.items[i].sql);

        if (group == NULL)
            return expr_fail(
                t, SQLSTATE_GROUPING_ERROR,
                "arguments to GROUPING must be grouping expressions of the associated query level");
        SQL_PUSH(t, &keys, group->key);
    }
    t->dependencies |= DEPENDS_ON_RUN;
    return form_cast(t, sql_type(OID_INT4),
                     sql_format(t, "GROUPING(%s)", sql_join(t, &keys, ", ")));
}
