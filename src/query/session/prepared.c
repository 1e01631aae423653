#include "base/text.h"
#include "query/session/commands.h"
#include "query/sql/parse.h"

static Prepared **find(const Session *session, const char *name)
{
    for (size_t i = session->prepared.list.count; i > 0; i--)
        if (strncmp(session->prepared.list.items[i - 1]->name, name, NAME_MAX_BYTES) == 0)
            return &session->prepared.list.items[i - 1];
    return NULL;
}

static void prepared_free(Prepared *prepared)
{
    arena_free(&prepared->arena);
    free(prepared);
}

static bool copy_parameters(Prepared *prepared, const Portal *described, SqlError *err)
{
    const Translation *inferred = described->plan ? plan_translation(described->plan) : NULL;
    size_t count = inferred ? inferred->parameter_count : described->arguments.parameter_count;

    prepared->parameters = ARENA_ARRAY(&prepared->arena, Parameter, count);
    prepared->parameter_count = count;
    for (size_t i = 0; i < count; i++) {
        prepared->parameters[i].oid =
            inferred ? inferred->parameter_oids[i] : described->arguments.parameters[i].oid;
        if (prepared->parameters[i].oid == 0)
            return sql_fail(err, SQLSTATE_INDETERMINATE_TYPE,
                            "could not determine data type of parameter $%zu", i + 1);
    }
    return true;
}

static bool check_room(const PreparedSet *set, const Prepared *prepared, SqlError *err)
{
    /* The unnamed one replaces itself, and a client needs it to get out of this state. */
    if (prepared->name[0] == '\0' ||
        (set->list.count < PREPARED_MAX && set->size + prepared->size <= PREPARED_BYTES_MAX))
        return true;
    sql_fail(err, SQLSTATE_LIMIT_EXCEEDED,
             "a session can have at most %d prepared statements, of %zu bytes in all", PREPARED_MAX,
             PREPARED_BYTES_MAX);
    return sql_hint(err, "deallocate some");
}

bool prepared_add(Session *session, const char *name, Slice text, bool is_wrapped,
                  const Portal *described, SqlError *err)
{
    if (find(session, name) != NULL)
        return sql_fail(err, SQLSTATE_DUPLICATE_STATEMENT,
                        "prepared statement \"%s\" already exists", name);
    Prepared *prepared = NEW(Prepared);
    Arena *arena = &prepared->arena;
    bool ok = copy_parameters(prepared, described, err);

    prepared->name = arena_slice_text(arena, slice_make(name, strnlen(name, NAME_MAX_BYTES)));
    prepared->text = arena_slice_text(arena, text);
    prepared->is_wrapped = is_wrapped;
    prepared->shape = shape_copy(&described->shape, &(Arguments){0}, arena);
    prepared->size = text.size + prepared->parameter_count * sizeof(Parameter) +
                     prepared->shape.count * (sizeof(ColumnInfo) + NAME_MAX_BYTES);
    if (!ok || !check_room(&session->prepared, prepared, err)) {
        prepared_free(prepared);
        return false;
    }
    session->prepared.size += prepared->size;
    LIST_PUSH(&session->prepared.list, prepared);
    return true;
}

bool prepared_find(const Session *session, const char *name, const Prepared **out, SqlError *err)
{
    Prepared **place = find(session, name);

    if (place == NULL && name[0] == '\0')
        return sql_fail(err, SQLSTATE_UNDEFINED_STATEMENT,
                        "unnamed prepared statement does not exist");
    if (place == NULL)
        return sql_fail(err, SQLSTATE_UNDEFINED_STATEMENT,
                        "prepared statement \"%s\" does not exist", name);
    *out = *place;
    return true;
}

bool prepared_parse(const Prepared *prepared, Tree **out, SqlError *err)
{
    Script script;

    if (!script_parse(prepared->text, &script, err))
        return false;
    Tree *statement = script_statement(&script, 0);

    *out = json_incref(prepared->is_wrapped ? tree_get(tree_body(statement), "query") : statement);
    script_free(&script);
    return true;
}

bool prepared_check_shape(const Prepared *prepared, const Shape *now, SqlError *err)
{
    bool is_same = prepared->shape.count == now->count;

    for (size_t i = 0; is_same && i < now->count; i++)
        is_same = prepared->shape.columns[i].oid == now->columns[i].oid &&
                  text_equal(prepared->shape.columns[i].name, now->columns[i].name);
    return is_same || sql_fail(err, SQLSTATE_NOT_SUPPORTED, MESSAGE_RESULT_CHANGED);
}

static void remove_at(PreparedSet *set, Prepared **place)
{
    set->size -= (*place)->size;
    prepared_free(*place);
    *place = set->list.items[--set->list.count];
}

void prepared_remove(Session *session, const char *name)
{
    Prepared **place = find(session, name);

    if (place != NULL)
        remove_at(&session->prepared, place);
}

void prepared_remove_named(Session *session)
{
    for (size_t i = session->prepared.list.count; i > 0; i--)
        if (session->prepared.list.items[i - 1]->name[0] != '\0')
            remove_at(&session->prepared, &session->prepared.list.items[i - 1]);
}
