#include "query/sql/select/scope.h"

#include "base/text.h"
#include "query/sql/expr/composite.h"
#include "query/sql/select/grouping.h"

void scope_enter(Translator *t, Scope *scope)
{
    unsigned depth = t->scope ? t->scope->depth + 1 : 0;

    if (depth > SCOPE_DEPTH_MAX)
        translator_fail(t, SQLSTATE_TOO_COMPLEX, "queries are nested more than %d deep",
                        SCOPE_DEPTH_MAX);
    *scope = (Scope){
        .parent = t->scope, .depth = MIN_OF(depth, SCOPE_DEPTH_MAX), .clause = {.name = "FROM"}};
    t->scope = scope;
}

void scope_leave(Translator *t)
{
    t->dependencies &= ~scope_bit(t->scope);
    t->scope = t->scope->parent;
}

bool expansion_begin(Translator *t, Expansion *expansion, const Expr *arguments, size_t count)
{
    if (t->expansion_depth >= EXPANSION_DEPTH_MAX)
        translator_fail(t, SQLSTATE_INVALID_DEFINITION,
                        "a view refers to itself, or views are nested more than %d deep",
                        EXPANSION_DEPTH_MAX);
    if (t->failed)
        return false;
    *expansion = (Expansion){
        .outer = t->scope, .arguments = t->arguments, .argument_count = t->argument_count};
    scope_enter(t, &expansion->scope);
    expansion->scope.parent = NULL;
    t->arguments = arguments;
    t->argument_count = count;
    t->expansion_depth++;
    return true;
}

void expansion_end(Translator *t, const Expansion *expansion)
{
    t->scope = expansion->outer;
    t->arguments = expansion->arguments;
    t->argument_count = expansion->argument_count;
    t->expansion_depth--;
}

RangeColumn *range_add(Translator *t, Range *range, const char *name, Expr value)
{
    RangeColumn *column = SQL_ARRAY(t, RangeColumn, 1);

    translator_count_part(t);
    *column = (RangeColumn){.name = name, .value = value, .range = range};
    SQL_PUSH(t, &range->columns, column);
    return column;
}

/* `found` is an earlier match, or NULL. */
static const RangeColumn *find_in_range(Translator *t, const Range *range, const char *name,
                                        const RangeColumn *found)
{
    for (size_t i = 0; i < range->columns.count; i++) {
        if (strcmp(range->columns.items[i]->name, name) != 0)
            continue;
        if (found != NULL)
            translator_fail(t, SQLSTATE_AMBIGUOUS_COLUMN, "column reference \"%s\" is ambiguous",
                            name);
        found = range->columns.items[i];
    }
    return found;
}

static const RangeColumn *find_in_scope(Translator *t, const Scope *scope, const char *name)
{
    const RangeColumn *found = NULL;

    for (size_t i = scope->first_visible; i < scope->ranges.count; i++)
        if (!scope->ranges.items[i]->is_joined)
            found = find_in_range(t, scope->ranges.items[i], name, found);
    return found;
}

bool scope_has_column(Translator *t, const char *name)
{
    return find_in_scope(t, t->scope, name) != NULL;
}

static const Range *find_range(Translator *t, const char *schema, const char *name, Scope **where)
{
    const Range *found = NULL;

    for (Scope *scope = t->scope; scope != NULL && found == NULL; scope = scope->parent) {
        for (size_t i = scope->first_visible; i < scope->ranges.count; i++) {
            const Range *range = scope->ranges.items[i];

            if (!text_equal(range->name, name) ||
                (schema != NULL && !text_equal(range->schema, schema)))
                continue;
            if (found != NULL)
                translator_fail(t, SQLSTATE_AMBIGUOUS_ALIAS, "table reference \"%s\" is ambiguous",
                                name);
            found = range;
            *where = scope;
        }
    }
    return found;
}

/* The range that all but the last of `fields` name. */
static const Range *find_qualifier(Translator *t, const Tree *fields, Scope **where)
{
    size_t count = tree_count(fields);
    const char *name = tree_string(tree_item(fields, count - 2));
    const char *schema = count > 2 ? tree_string(tree_item(fields, count - 3)) : NULL;
    const Range *range = find_range(t, schema, name, where);

    if (count > 4 || (count == 4 && !text_equal(tree_string(tree_item(fields, 0)),
                                                t->request->session->database)))
        translator_refuse(t, "references to another database");
    if (range == NULL)
        translator_fail(t, SQLSTATE_UNDEFINED_TABLE, "missing FROM-clause entry for table \"%s\"",
                        name);
    return range;
}

Expr scope_use(Translator *t, Scope *scope, const RangeColumn *column)
{
    t->dependencies |= scope_bit(scope);
    if (column->is_read != NULL)
        *column->is_read = true;
    return grouping_use_column(t, scope, column);
}

static Expr whole_row(Translator *t, Scope *scope, const Range *range)
{
    size_t count = range->columns.count;
    Expr *values = SQL_ARRAY(t, Expr, count);
    const char **names = SQL_ARRAY(t, const char *, count);

    for (size_t i = 0; i < count; i++) {
        values[i] = scope_use(t, scope, range->columns.items[i]);
        names[i] = range->columns.items[i]->name;
    }
    if (range->is_scalar)
        return values[0];
    Expr row = record_of(t, values, names, count);

    if (range->presence == NULL)
        return row;
    Expr presence = scope_use(
        t, scope, &(RangeColumn){.name = "*", .value = expr_bool(range->presence), .range = range});

    return expr_make(row.type, sql_format(t, "CASE WHEN %s THEN %s END", presence.sql, row.sql));
}

static Expr find_alone(Translator *t, const char *name)
{
    Scope *scope;

    for (scope = t->scope; scope != NULL; scope = scope->parent) {
        const RangeColumn *column = find_in_scope(t, scope, name);

        if (column != NULL)
            return scope_use(t, scope, column);
    }
    const Range *range = find_range(t, NULL, name, &scope);

    if (range == NULL)
        return expr_fail(t, SQLSTATE_UNDEFINED_COLUMN, "column \"%s\" does not exist", name);
    return whole_row(t, scope, range);
}

Expr analyze_column(Translator *t, const Tree *reference)
{
    const Tree *fields = tree_get(reference, "fields");
    const char *name = tree_last_name(fields);
    Scope *scope;

    if (tree_count(fields) == 1)
        return name ? find_alone(t, name)
                    : expr_fail(t, SQLSTATE_SYNTAX_ERROR, "* cannot stand here");
    const Range *range = find_qualifier(t, fields, &scope);

    if (range == NULL)
        return expr_null();
    if (name == NULL)
        return whole_row(t, scope, range);
    const RangeColumn *column = find_in_range(t, range, name, NULL);

    if (column == NULL)
        return expr_fail(t, SQLSTATE_UNDEFINED_COLUMN, "column %s.%s does not exist", range->name,
                         name);
    return scope_use(t, scope, column);
}

static void expand_range(Translator *t, Scope *scope, const Range *range, Targets *targets)
{
    for (size_t i = 0; range != NULL && i < range->columns.count && !t->failed; i++) {
        const RangeColumn *column = range->columns.items[i];

        SQL_PUSH(t, targets,
                 (Target){.name = column->name, .column = column, .column_scope = scope});
    }
}

void scope_expand_star(Translator *t, const Tree *reference, Targets *targets)
{
    const Tree *fields = tree_get(reference, "fields");
    Scope *scope = t->scope;

    translator_point_at(t, reference);
    if (tree_count(fields) > 1) {
        const Range *range = find_qualifier(t, fields, &scope);

        expand_range(t, scope, range, targets);
        return;
    }
    if (scope->ranges.count == 0)
        translator_fail(t, SQLSTATE_SYNTAX_ERROR, "SELECT * with no tables specified is not valid");
    for (size_t i = 0; i < scope->ranges.count; i++)
        if (!scope->ranges.items[i]->is_joined)
            expand_range(t, scope, scope->ranges.items[i], targets);
}
