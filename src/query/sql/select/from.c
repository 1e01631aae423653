#include "query/sql/select/from.h"

#include "base/text.h"
#include "query/sql/expr/common_type.h"
#include "query/sql/expr/compare.h"
#include "query/sql/select/pruning.h"

enum {
    RANGES_MAX = 1000
};

typedef struct {
    const char *sql;
    Range *range;
} Item;

static Item analyze_item(Translator *t, const Tree *node, bool is_nullable);

static void apply_alias(Translator *t, Range *range, const Tree *alias)
{
    const Tree *names = tree_get(alias, "colnames");

    if (alias == NULL)
        return;
    range->schema = NULL;
    range->name = tree_text(alias, "aliasname");
    if (tree_count(names) > range->columns.count)
        translator_fail(t, SQLSTATE_INVALID_COLUMN_REFERENCE,
                        "table \"%s\" has %zu columns available but %zu columns specified",
                        range->name, range->columns.count, tree_count(names));
    for (size_t i = 0; i < tree_count(names) && !t->failed; i++)
        range->columns.items[i]->name = tree_string(tree_item(names, i));
}

static void add_range(Translator *t, Range *range)
{
    Scope *scope = t->scope;

    if (scope->ranges.count >= RANGES_MAX)
        translator_fail(t, SQLSTATE_TOO_COMPLEX, "FROM has more than %d tables and joins",
                        RANGES_MAX);
    for (size_t i = 0; range->name != NULL && i < scope->ranges.count; i++) {
        const Range *other = scope->ranges.items[i];

        if (text_equal(other->name, range->name) &&
            (other->schema == NULL || range->schema == NULL ||
             text_equal(other->schema, range->schema)))
            translator_fail(t, SQLSTATE_DUPLICATE_ALIAS,
                            "table name \"%s\" specified more than once", range->name);
    }
    SQL_PUSH(t, &scope->ranges, range);
}

static Range *from_subquery(Translator *t, const Tree *node, const char *alias, const char **rows)
{
    Scope *scope = t->scope;
    size_t first_visible = scope->first_visible;

    if (!tree_flag(node, "lateral"))
        scope->first_visible = scope->ranges.count;
    Query query = analyze_statement(t, tree_get(node, "subquery"));

    scope->first_visible = first_visible;
    query_settle(t, &query);
    *rows = sql_format(t, "(%s)", query_rows(t, &query));
    return query_range(t, &query, alias);
}

static RangeColumn *find_shared(Translator *t, const Range *range, const char *name,
                                const char *side)
{
    RangeColumn *found = NULL;

    for (size_t i = 0; i < range->columns.count; i++) {
        if (strcmp(range->columns.items[i]->name, name) != 0)
            continue;
        if (found != NULL)
            translator_fail(t, SQLSTATE_AMBIGUOUS_COLUMN,
                            "common column name \"%s\" appears more than once in %s table", name,
                            side);
        found = range->columns.items[i];
    }
    if (found == NULL)
        translator_fail(t, SQLSTATE_UNDEFINED_COLUMN,
                        "column \"%s\" specified in USING clause does not exist in %s table", name,
                        side);
    return found;
}

static bool has_column(const Range *range, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(range->columns.items[i]->name, name) == 0)
            return true;
    return false;
}

static Texts shared_names(Translator *t, const Tree *join, const Range *left, const Range *right)
{
    const Tree *listed = tree_get(join, "usingClause");
    Texts names = {0};

    for (size_t i = 0; i < tree_count(listed); i++)
        SQL_PUSH(t, &names, tree_string(tree_item(listed, i)));
    for (size_t i = 0; tree_flag(join, "isNatural") && i < left->columns.count; i++)
        if (has_column(right, right->columns.count, left->columns.items[i]->name))
            SQL_PUSH(t, &names, left->columns.items[i]->name);
    return names;
}

/* Adds the columns that USING or NATURAL merges, and returns the condition. */
static Expr merge_columns(Translator *t, const Tree *join, const Range *left, const Range *right,
                          Range *joined)
{
    Texts names = shared_names(t, join, left, right);
    Exprs conditions = {0};

    for (size_t i = 0; i < names.count; i++) {
        const RangeColumn *a = find_shared(t, left, names.items[i], "left");
        const RangeColumn *b = find_shared(t, right, names.items[i], "right");

        if (t->failed)
            break;
        Expr sides[] = {scope_use(t, t->scope, a), scope_use(t, t->scope, b)};

        SQL_PUSH(t, &conditions, compare(t, "=", sides[0], sides[1]));
        SqlType type = common_type(t, sides, COUNT_OF(sides), SCALES_WIDEN, "JOIN/USING");

        range_add(
            t, joined, names.items[i],
            tree_is(join, "jointype", "JOIN_FULL")
                ? expr_make(type, sql_format(t, "coalesce(%s, %s)", sides[0].sql, sides[1].sql))
                : sides[tree_is(join, "jointype", "JOIN_RIGHT")]);
    }
    return expr_all(t, conditions.items, conditions.count);
}

static void add_other_columns(Translator *t, Range *joined, size_t merged_count, Range *side)
{
    for (size_t i = 0; i < side->columns.count && !t->failed; i++)
        if (!has_column(joined, merged_count, side->columns.items[i]->name))
            SQL_PUSH(t, &joined->columns, side->columns.items[i]);
    side->is_joined = true;
}

static Expr join_condition(Translator *t, const Tree *node, size_t first_range)
{
    Scope *scope = t->scope;
    size_t first_visible = scope->first_visible;

    scope->first_visible = first_range;
    scope->clause = (Clause){.name = "JOIN conditions", .is_join = true};
    Expr condition = analyze_condition(t, node, "JOIN/ON");

    scope->first_visible = first_visible;
    return condition;
}

static Item analyze_join(Translator *t, const Tree *join, bool is_nullable)
{
    const char *kind = tree_text(join, "jointype") + strlen("JOIN_");
    bool is_full = strcmp(kind, "FULL") == 0;
    size_t first_range = t->scope->ranges.count;
    Item left = analyze_item(t, tree_get(join, "larg"),
                             is_nullable || is_full || strcmp(kind, "RIGHT") == 0);
    Item right = analyze_item(t, tree_get(join, "rarg"),
                              is_nullable || is_full || strcmp(kind, "LEFT") == 0);
    Range *joined = SQL_ARRAY(t, Range, 1);
    Expr condition = tree_get(join, "quals")
                         ? join_condition(t, tree_get(join, "quals"), first_range)
                         : merge_columns(t, join, left.range, right.range, joined);
    size_t merged_count = joined->columns.count;

    if (tree_get(join, "join_using_alias") != NULL)
        translator_refuse(t, "an alias after USING");
    if (strcmp(kind, "INNER") == 0)
        pruning_apply(t, condition);
    add_other_columns(t, joined, merged_count, left.range);
    add_other_columns(t, joined, merged_count, right.range);
    for (size_t i = first_range; tree_get(join, "alias") != NULL && i < t->scope->ranges.count; i++)
        t->scope->ranges.items[i]->name = NULL;
    return (Item){
        sql_format(t, "(%s %s JOIN %s ON %s)", left.sql, kind, right.sql, expr_filter(condition)),
        joined};
}

static Item analyze_source(Translator *t, const Tree *node, bool is_nullable)
{
    const char *alias = sql_new_name(t, 't');
    const char *rows = "";
    Range *range;

    if (tree_get(node, "RangeVar") != NULL) {
        range = from_relation(t, tree_body(node), alias, &rows);
    } else if (tree_get(node, "RangeSubselect") != NULL) {
        range = from_subquery(t, tree_body(node), alias, &rows);
    } else if (tree_get(node, "RangeFunction") != NULL) {
        range = from_function(t, tree_body(node), alias, &rows);
    } else {
        translator_refuse(t, "TABLESAMPLE or XMLTABLE");
        range = SQL_ARRAY(t, Range, 1);
    }
    if (!is_nullable)
        return (Item){sql_format(t, "%s %s", rows, alias), range};
    range->presence = sql_format(t, "%s.present", alias);
    return (Item){sql_format(t, "(SELECT *, true AS present FROM %s) %s", rows, alias), range};
}

/* `is_nullable` is whether an outer join may put NULLs in its place. */
static Item analyze_item(Translator *t, const Tree *node, bool is_nullable)
{
    const Tree *body = tree_body(node);

    if (t->failed)
        return (Item){"", SQL_ARRAY(t, Range, 1)};
    translator_point_at(t, body);
    Item item = tree_get(node, "JoinExpr") ? analyze_join(t, body, is_nullable)
                                           : analyze_source(t, node, is_nullable);

    apply_alias(t, item.range, tree_get(body, "alias"));
    add_range(t, item.range);
    return item;
}

const char *analyze_from(Translator *t, const Tree *items)
{
    Texts texts = {0};

    for (size_t i = 0; i < tree_count(items) && !t->failed; i++)
        SQL_PUSH(t, &texts, analyze_item(t, tree_item(items, i), false).sql);
    return texts.count > 0 ? sql_format(t, " FROM %s", sql_join(t, &texts, ", ")) : "";
}
