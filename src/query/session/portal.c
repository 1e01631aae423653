#include <inttypes.h>

#include "base/text.h"
#include "query/session/commands.h"

/* What jansson takes for any value as a member, and for an object's table. */
enum {
    TREE_VALUE_BYTES = 128,
    TREE_OBJECT_BYTES = 224,
};

Portal *portal_create(Tree *statement, Slice source, const Arguments *arguments)
{
    Portal *portal = NEW(Portal);

    *portal = (Portal){
        .references = 1, .statement = json_incref(statement), .name = "", .arguments = *arguments};
    portal->source = arena_slice(&portal->arena, source);
    Parameter *parameters = ARENA_ARRAY(&portal->arena, Parameter, arguments->parameter_count);
    Slice formats = slice_make(arguments->binary, arguments->binary_count * sizeof(bool));

    for (size_t i = 0; i < arguments->parameter_count; i++) {
        parameters[i] = arguments->parameters[i];
        if (parameters[i].value != NULL)
            parameters[i].value = arena_text(&portal->arena, parameters[i].value);
    }
    portal->arguments.parameters = parameters;
    portal->arguments.binary = (const bool *)arena_slice(&portal->arena, formats).data;
    return portal;
}

/* It may be the one that is running, as when it holds a COMMIT. So the rest of it stays. */
static void portal_close(Portal *portal)
{
    plan_close(portal->plan);
    portal->plan = NULL;
    portal->is_closed = true;
}

/* A client drops the rows of a statement that fails, so going on would leave a gap in them. */
static bool fail(Portal *portal)
{
    portal_close(portal);
    if (portal->cursor != NULL)
        portal_close(portal->cursor);
    return false;
}

void portal_release(Portal *portal)
{
    if (portal == NULL || --portal->references > 0)
        return;
    portal_close(portal);
    portal_release(portal->cursor);
    json_decref(portal->statement);
    json_decref(portal->made);
    buffer_free(&portal->stored);
    arena_free(&portal->arena);
    free(portal);
}

Shape shape_copy(const Shape *shape, const Arguments *arguments, Arena *arena)
{
    Shape copy = {shape->has_rows, ARENA_ARRAY(arena, ColumnInfo, shape->count), shape->count};

    for (size_t i = 0; i < shape->count; i++) {
        copy.columns[i] = shape->columns[i];
        copy.columns[i].name = arena_text(arena, shape->columns[i].name);
        copy.columns[i].binary = arguments_want_binary(arguments, i);
    }
    return copy;
}

void portal_shape_as_text(Portal *portal, const char *const *names, size_t count)
{
    Shape shape = {true, ARENA_ARRAY(&portal->arena, ColumnInfo, count), count};

    for (size_t i = 0; i < count; i++)
        shape.columns[i] =
            (ColumnInfo){.name = names[i], .oid = OID_TEXT, .length = -1, .modifier = -1};
    portal->shape = shape_copy(&shape, &portal->arguments, &portal->arena);
}

static bool check_transaction(const Session *session, const Portal *portal, SqlError *err)
{
    return ends_failure(portal->statement) || transaction_check(session, err);
}

bool portal_open(Session *session, Portal *portal, SqlError *err)
{
    size_t format_count = portal->arguments.binary_count;

    if (portal->statement == NULL)
        return true;
    if (!check_transaction(session, portal, err) ||
        !statement_kind_find(portal->statement, &portal->kind, err))
        return false;
    portal->tag = portal->kind->tag;
    if (portal->kind->open != NULL && !portal->kind->open(session, portal, err))
        return false;
    if (portal->shape.has_rows && format_count > 1 && format_count != portal->shape.count)
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                        "bind message has %zu result formats but query has %zu columns",
                        format_count, portal->shape.count);
    return true;
}

static Slice next_stored(Portal *portal)
{
    if (portal->stored_offset == portal->stored.size)
        return (Slice){0};
    Slice rest = slice_make(portal->stored.data + portal->stored_offset,
                            portal->stored.size - portal->stored_offset);
    Reader reader = reader_over(rest);

    (void)reader_u8(&reader);
    rest.size = 1 + (size_t)reader_u32_be(&reader);
    portal->stored_offset += rest.size;
    return rest;
}

static bool cannot_run(const Portal *portal, SqlError *err)
{
    return sql_fail(err, SQLSTATE_WRONG_STATE, "portal \"%s\" cannot be run", portal->name);
}

bool portal_next(Session *session, Portal *portal, Slice *row, SqlError *err)
{
    if (UNLIKELY(portal->is_closed))
        return cannot_run(portal, err);
    if (portal->kind->next == NULL)
        *row = next_stored(portal);
    else if (!portal->kind->next(session, portal, row, err))
        return false;
    portal->position += row->size > 0;
    portal->is_at_end = row->size == 0;
    return true;
}

static bool send_rows(Session *session, Portal *portal, uint64_t rows_max, SqlError *err)
{
    Slice row;

    for (portal->count = 0; rows_max == 0 || portal->count < rows_max; portal->count++) {
        if (!portal_next(session, portal, &row, err))
            return false;
        if (row.size == 0)
            return true;
        buffer_append_slice(&session->output, row);
        if (!session_pace(session, err))
            return false;
    }
    return true;
}

bool portal_run(Session *session, Portal *portal, uint64_t rows_max, SqlError *err)
{
    Buffer *out = &session->output;
    bool has_run = portal->has_run;

    if (portal->statement == NULL) {
        message_empty(out, 'I');
        return true;
    }
    if (!check_transaction(session, portal, err))
        return false;
    if (has_run && !portal->shape.has_rows)
        return cannot_run(portal, err);
    portal->has_run = true;
    if (!has_run && portal->kind->run != NULL && !portal->kind->run(session, portal, err))
        return fail(portal);
    if (portal->shape.has_rows && !send_rows(session, portal, rows_max, err))
        return fail(portal);
    if (portal->shape.has_rows && !portal->is_at_end) {
        message_empty(out, 's');
        return true;
    }
    size_t start = message_begin(out, 'C');

    buffer_append_text(out, portal->tag);
    if (portal->kind->is_counted)
        buffer_printf(out, " %" PRIu64, portal->count);
    buffer_append_byte(out, 0);
    message_end(out, start);
    return true;
}

static Portal *find(const Session *session, const char *name)
{
    for (size_t i = 0; i < session->portals.list.count; i++)
        if (strncmp(session->portals.list.items[i]->name, name, NAME_MAX_BYTES) == 0)
            return session->portals.list.items[i];
    return NULL;
}

/* Near enough. */
static size_t tree_bytes(Tree *node)
{
    size_t bytes = (size_t)json_is_object(node) * TREE_OBJECT_BYTES + TREE_VALUE_BYTES +
                   json_string_length(node);

    for (size_t i = 0; i < tree_count(node); i++)
        bytes += tree_bytes(tree_item(node, i));
    for (void *at = json_object_iter(node); at != NULL; at = json_object_iter_next(node, at))
        bytes += tree_bytes(json_object_iter_value(at));
    return bytes;
}

static bool check_room(const PortalSet *set, Portal *portal, SqlError *err)
{
    size_t bytes = 0;

    portal->bytes = arena_size(&portal->arena) + tree_bytes(portal->statement) +
                    tree_bytes(portal->made) + (portal->plan ? plan_bytes(portal->plan) : 0);
    for (size_t i = 0; i < set->list.count; i++)
        bytes += set->list.items[i]->bytes;
    if (set->list.count < PORTALS_MAX && bytes < PORTALS_BYTES_MAX)
        return true;
    sql_fail(err, SQLSTATE_LIMIT_EXCEEDED,
             "a session can have at most %d portals and cursors, of %zu bytes in all", PORTALS_MAX,
             PORTALS_BYTES_MAX);
    return sql_hint(err, "close some, or end the transaction");
}

bool portals_add(Session *session, const char *name, Portal *portal, SqlError *err)
{
    if (find(session, name) != NULL)
        return sql_fail(err, SQLSTATE_DUPLICATE_CURSOR, "cursor \"%s\" already exists", name);
    if (name[0] != '\0' && !check_room(&session->portals, portal, err))
        return false;
    portal->name =
        arena_slice_text(&portal->arena, slice_make(name, strnlen(name, NAME_MAX_BYTES)));
    portal->number = session->portals.next_number++;
    portal->references++;
    LIST_PUSH(&session->portals.list, portal);
    return true;
}

bool portals_find(const Session *session, const char *noun, const char *name, Portal **out,
                  SqlError *err)
{
    *out = find(session, name);
    return *out != NULL ||
           (transaction_check(session, err) &&
            sql_fail(err, SQLSTATE_UNDEFINED_CURSOR, "%s \"%s\" does not exist", noun, name));
}

/* Closes those with a number in the range. */
static void close_some(PortalSet *set, uint64_t first, uint64_t last, bool spares_held)
{
    size_t kept = 0;

    for (size_t i = 0; i < set->list.count; i++) {
        Portal *portal = set->list.items[i];

        if (portal->number < first || portal->number > last || (spares_held && portal->is_held)) {
            set->list.items[kept++] = portal;
        } else {
            portal_close(portal);
            portal_release(portal);
        }
    }
    set->list.count = kept;
}

void portals_close(Session *session, const char *name)
{
    const Portal *portal = find(session, name);

    if (portal != NULL)
        close_some(&session->portals, portal->number, portal->number, false);
}

void portals_close_from(Session *session, uint64_t first_number)
{
    close_some(&session->portals, first_number, UINT64_MAX, false);
}

void portals_close_unheld(Session *session)
{
    close_some(&session->portals, 0, UINT64_MAX, true);
}
