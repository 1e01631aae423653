/* A name in FROM: a common table expression, a view or a table of the lake. */
#include "base/text.h"
#include "query/sql/expr/cast.h"
#include "query/sql/select/from.h"
#include "query/sql/select/pruning.h"
#include "query/sql/select/with.h"

enum {
    SCANS_MAX = 4096
};

/* A view that reads no table, as those of the catalog, is written once for the whole query. */
struct SharedView {
    const Relation *relation;
    const char *alias;
    Query query;
};

static const Relation *ask(Translator *t, const char *schema, const char *name)
{
    const Names *names = t->request->names;
    const Relation *found = NULL;

    if (!t->failed && !names->find_relation(names->context, schema, name, &found, t->err))
        t->failed = true;
    return t->failed ? NULL : found;
}

static const Relation *find(Translator *t, const Tree *node)
{
    const char *database = tree_text(node, "catalogname");
    const char *schema = tree_text(node, "schemaname");
    const char *name = tree_text(node, "relname");
    const Relation *found = schema ? ask(t, schema, name) : NULL;
    const char *searched;

    if (database != NULL && !text_equal(database, t->request->session->database))
        translator_refuse(t, "references to another database");
    for (size_t i = 0;
         schema == NULL && found == NULL && (searched = translator_search_schema(t, i)) != NULL;
         i++)
        found = ask(t, searched, name);
    if (found == NULL)
        translator_fail(t, SQLSTATE_UNDEFINED_TABLE, "relation \"%s%s%s\" does not exist",
                        schema ? schema : "", schema ? "." : "", name);
    return found;
}

static Range *read_table(Translator *t, const Relation *table, const char *alias, const char **rows)
{
    Range *range = SQL_ARRAY(t, Range, 1);
    Scan *scan = SQL_ARRAY(t, Scan, 1);

    if (t->scans.count >= SCANS_MAX)
        translator_fail(t, SQLSTATE_TOO_COMPLEX, "the statement names tables more than %d times",
                        SCANS_MAX);
    *scan = (Scan){.relation = table, .reads = SQL_ARRAY(t, bool, table->column_count)};
    *rows = sql_format(t, "s%zu", t->scans.count);
    SQL_PUSH(t, &t->scans, scan);
    range->table = table;
    for (size_t i = 0; i < table->column_count; i++) {
        const RelationColumn *column = &table->columns[i];
        Expr value =
            cast_stored(t, sql_format(t, "%s.c%zu", alias, i), column->stored, column->type);

        value.origin = (Origin){scan, i, pruning_suits(column) ? t->scope : NULL};
        range_add(t, range, column->name, value)->is_read = &scan->reads[i];
    }
    return range;
}

static Query expand_view(Translator *t, const Relation *view)
{
    const Tree *statement = translator_parse(t, view->definition);
    Expansion expansion;

    if (!expansion_begin(t, &expansion, NULL, 0))
        return (Query){.with = "", .distinct = "", .rest = ""};
    Query query = analyze_statement(t, statement);

    query_settle(t, &query);
    expansion_end(t, &expansion);
    if (t->failed && t->expansion_depth == 0)
        error_format_context(&t->err->error, "in the view %s.%s", view->schema, view->name);
    return query;
}

static Range *read_view(Translator *t, const Relation *view, const char *alias, const char **rows)
{
    size_t scan_count = t->scans.count;

    for (size_t i = 0; i < t->shared_views.count; i++) {
        const SharedView *shared = t->shared_views.items[i];

        if (text_equal(shared->relation->name, view->name) &&
            text_equal(shared->relation->schema, view->schema)) {
            *rows = shared->alias;
            return query_range(t, &shared->query, alias);
        }
    }
    Query query = expand_view(t, view);

    *rows = sql_format(t, "(%s)", query_rows(t, &query));
    if (t->scans.count == scan_count) {
        SharedView *shared = SQL_ARRAY(t, SharedView, 1);

        *shared = (SharedView){view, sql_new_name(t, 'v'), query};
        SQL_PUSH(t, &t->shared_views, shared);
        SQL_PUSH(t, &t->shared_view_queries, sql_format(t, "%s AS %s", shared->alias, *rows));
        *rows = shared->alias;
    }
    return query_range(t, &query, alias);
}

Range *from_relation(Translator *t, const Tree *relation, const char *alias, const char **rows)
{
    const char *name = tree_text(relation, "relname");
    const CommonTable *common = tree_get(relation, "schemaname") ? NULL : with_find(t, name);
    const Relation *found = common ? NULL : find(t, relation);
    Range *range;

    if (common != NULL) {
        *rows = common->alias;
        range = query_range(t, &common->results, alias);
    } else if (found != NULL) {
        range = found->definition ? read_view(t, found, alias, rows)
                                  : read_table(t, found, alias, rows);
        range->schema = found->schema;
    } else {
        range = SQL_ARRAY(t, Range, 1);
    }
    range->name = name;
    return range;
}
