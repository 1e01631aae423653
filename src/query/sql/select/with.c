#include "query/sql/select/with.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/select/set_operation.h"

static const CommonTable *find_in(const Scope *scope, const char *name)
{
    for (size_t i = 0; i < scope->common_tables.count; i++)
        if (strcmp(scope->common_tables.items[i]->name, name) == 0)
            return scope->common_tables.items[i];
    return NULL;
}

const CommonTable *with_find(const Translator *t, const char *name)
{
    const CommonTable *found = NULL;

    for (const Scope *scope = t->scope; scope != NULL && found == NULL; scope = scope->parent)
        found = find_in(scope, name);
    return found;
}

/* It may be read several times, so no one reader's conditions may prune its scans. */
static const char *declare(Translator *t, const Tree *node, const Query *query)
{
    CommonTable *table = SQL_ARRAY(t, CommonTable, 1);
    const Tree *names = tree_get(node, "aliascolnames");

    *table = (CommonTable){.name = tree_text(node, "ctename"), .alias = sql_new_name(t, 'w')};
    table->results.order = query->order;
    translator_point_at(t, node);
    if (find_in(t->scope, table->name) != NULL)
        translator_fail(t, SQLSTATE_DUPLICATE_ALIAS,
                        "WITH query name \"%s\" specified more than once", table->name);
    if (tree_count(names) > query->targets.count)
        translator_fail(t, SQLSTATE_INVALID_COLUMN_REFERENCE,
                        "WITH query \"%s\" has %zu columns available but %zu columns specified",
                        table->name, query->targets.count, tree_count(names));
    for (size_t i = 0; i < query->targets.count; i++) {
        Target column = query->targets.items[i];

        column.name = i < tree_count(names) ? tree_string(tree_item(names, i)) : column.name;
        column.value.origin.prunable_in = NULL;
        SQL_PUSH(t, &table->results.targets, column);
    }
    SQL_PUSH(t, &t->scope->common_tables, table);
    return table->alias;
}

static bool mentions(const Tree *node, const char *name)
{
    const Tree *relation = tree_get(node, "RangeVar");

    if (relation != NULL)
        return tree_get(relation, "schemaname") == NULL && tree_is(relation, "relname", name);
    for (size_t i = 0; i < tree_count(node); i++)
        if (mentions(tree_item(node, i), name))
            return true;
    for (void *at = json_object_iter((Tree *)node); at != NULL;
         at = json_object_iter_next((Tree *)node, at))
        if (mentions(json_object_iter_value(at), name))
            return true;
    return false;
}

/* Later rounds can give longer values than the first. */
static void widen(Translator *t, Query *first)
{
    query_settle(t, first);
    for (size_t i = 0; i < first->targets.count; i++) {
        Expr *value = &first->targets.items[i].value;
        SqlType type = value->type;

        type.modifier = -1;
        type.precision = type.scale = 0;
        *value = expr_make(type, cast_hold(t, *value, type).sql);
    }
}

static const char *analyze_recursive(Translator *t, const Tree *node, const Tree *select)
{
    const char *name = tree_text(node, "ctename");

    if (!tree_is(select, "op", "SETOP_UNION"))
        translator_fail(t, SQLSTATE_INVALID_RECURSION,
                        "recursive query \"%s\" does not have the form non-recursive-term UNION "
                        "[ALL] recursive-term",
                        name);
    if (tree_get(select, "sortClause") || tree_get(select, "limitCount") ||
        tree_get(select, "limitOffset") || tree_get(select, "withClause") ||
        tree_get(select, "lockingClause"))
        translator_refuse(t, "WITH, ORDER BY or LIMIT around the two parts of a recursive query");
    Query first = analyze_query(t, tree_get(select, "larg"));

    widen(t, &first);
    first.order = (SortKeys){0};
    const char *alias = declare(t, node, &first);
    Query next = analyze_query(t, tree_get(select, "rarg"));

    if (!set_operation_check_width(t, &first, &next, "UNION"))
        return "";
    for (size_t i = 0; i < next.targets.count; i++) {
        Expr *value = &next.targets.items[i].value;
        SqlType type = first.targets.items[i].value.type;

        if (!cast_is_implicit(value->type, type))
            translator_fail_with(t, SQLSTATE_DATATYPE_MISMATCH,
                                 "cast the non-recursive term to that type",
                                 "recursive query \"%s\" column %zu has type %s in non-recursive "
                                 "term but type %s overall",
                                 name, i + 1, type_label(t, type), type_label(t, value->type));
        *value = cast_hold(t, *value, type);
    }
    return sql_format(t, "%s AS ((%s) UNION%s (%s))", alias, query_text(t, &first),
                      tree_flag(select, "all") ? " ALL" : "", query_text(t, &next));
}

static const char *analyze_common_table(Translator *t, const Tree *node, bool may_recurse)
{
    const Tree *statement = tree_get(node, "ctequery");
    const Tree *select = tree_get(statement, "SelectStmt");

    if (tree_get(node, "search_clause") != NULL || tree_get(node, "cycle_clause") != NULL)
        translator_refuse(t, "SEARCH and CYCLE");
    if (may_recurse && mentions(select, tree_text(node, "ctename")))
        return analyze_recursive(t, node, select);
    Query query = analyze_statement(t, statement);

    query_settle(t, &query);
    return sql_format(t, "%s AS %s(%s)", declare(t, node, &query),
                      tree_is(node, "ctematerialized", "CTEMaterializeAlways") ? "MATERIALIZED "
                                                                               : "",
                      query_rows(t, &query));
}

const char *analyze_with(Translator *t, const Tree *clause)
{
    const Tree *nodes = tree_get(clause, "ctes");
    bool may_recurse = tree_flag(clause, "recursive");
    Texts items = {0};

    if (clause == NULL)
        return "";
    for (size_t i = 0; i < tree_count(nodes) && !t->failed; i++)
        SQL_PUSH(t, &items, analyze_common_table(t, tree_body(tree_item(nodes, i)), may_recurse));
    return sql_format(t, "WITH %s%s ", may_recurse ? "RECURSIVE " : "", sql_join(t, &items, ", "));
}
