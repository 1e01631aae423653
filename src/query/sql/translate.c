#include "query/sql/translate.h"

#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"
#include "query/sql/expr/type_name.h"
#include "query/sql/select/query.h"

static bool wants_binary(const TranslateRequest *request, size_t column)
{
    size_t index = request->binary_count == 1 ? 0 : column;

    return index < request->binary_count && request->binary[index];
}

/* Gives `value` the form in which it is encoded. */
static ResultColumn describe_result(Translator *t, const char *name, Expr *value, bool binary)
{
    ResultColumn column = {.name = name, .type = value->type, .binary = binary};
    const Origin *origin = &value->origin;

    if (origin->scan != NULL) {
        column.relation_oid = origin->scan->relation->oid;
        column.column_number = (int16_t)(origin->column + 1);
    }
    if (value->exact_text != NULL)
        *value = expr_make(sql_type(OID_NUMERIC), value->exact_text);
    else if (!binary && (type_is_alias(type_of_elements(value->type)) ||
                         value->type.base->form == FORM_RECORD))
        *value = expr_make(sql_type(OID_TEXT), form_text(t, *value));
    column.held = value->type;
    return column;
}

static void describe_results(Translator *t, Query *query, Translation *out)
{
    const TranslateRequest *request = t->request;

    out->column_count = query->targets.count;
    out->columns = SQL_ARRAY(t, ResultColumn, out->column_count);
    if (request->binary_count > 1 && request->binary_count != out->column_count)
        translator_fail(t, SQLSTATE_PROTOCOL_VIOLATION,
                        "bind message has %zu result formats but query has %zu columns",
                        request->binary_count, out->column_count);
    for (size_t i = 0; i < out->column_count; i++) {
        Target *target = &query->targets.items[i];

        out->columns[i] =
            describe_result(t, target->name, &target->value, wants_binary(request, i));
    }
}

static const char *write_statement(Translator *t, const Query *query)
{
    const char *sql = query_text(t, query);

    if (t->shared_view_queries.count == 0)
        return sql;
    if (*query->with != '\0')
        sql = sql_format(t, "SELECT * FROM (%s)", sql);
    return sql_format(t, "WITH %s %s", sql_join(t, &t->shared_view_queries, ", "), sql);
}

static void translate(Translator *t, const Tree *select, Translation *out)
{
    Scope outermost;

    for (size_t i = 0; i < t->request->parameter_count; i++) {
        uint32_t oid = t->request->parameters[i].oid;

        SQL_PUSH(t, &t->parameter_oids, oid == OID_UNKNOWN ? 0 : oid);
    }
    scope_enter(t, &outermost);
    Query query = analyze_statement(t, select);

    query_settle(t, &query);
    t->position = 0;
    describe_results(t, &query, out);
    scope_leave(t);
    out->sql = write_statement(t, &query);
    out->scans = SQL_ARRAY(t, Scan, t->scans.count);
    for (; out->scan_count < t->scans.count; out->scan_count++)
        out->scans[out->scan_count] = *t->scans.items[out->scan_count];
    out->parameter_oids = t->parameter_oids.items;
    for (; out->parameter_count < t->parameter_oids.count; out->parameter_count++)
        if (out->parameter_oids[out->parameter_count] == 0)
            out->parameter_oids[out->parameter_count] = OID_TEXT;
    out->changes = t->changes.items;
    out->change_count = t->changes.count;
}

bool sql_translate(const Tree *select, const TranslateRequest *request, Arena *arena,
                   Translation *out, SqlError *err)
{
    Translator t = {.request = request, .arena = arena, .err = err};

    *out = (Translation){0};
    translate(&t, select, out);
    /* Names and values may point into a tree. */
    for (size_t i = 0; i < out->column_count; i++)
        out->columns[i].name = arena_text(arena, out->columns[i].name);
    for (size_t i = 0; i < t.definitions.count; i++)
        script_free(&t.definitions.items[i].script);
    return !t.failed;
}

bool sql_resolve_type(const Tree *type_name, const TranslateRequest *request, uint32_t *oid,
                      SqlError *err)
{
    Arena arena = {0};
    Translator t = {.request = request, .arena = &arena, .err = err};
    const Tree *wrapped = tree_get(type_name, "TypeName");

    *oid = sql_type_oid(type_named(&t, wrapped ? wrapped : type_name));
    arena_free(&arena);
    return !t.failed;
}
