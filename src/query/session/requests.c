#include "query/session/requests.h"

#include "query/sql/parse.h"

#define PARAMETER_BYTES_MAX (32 * MIB) /* for those of one Bind, as text */

static bool read_text(Request *request, const char **out, SqlError *err)
{
    *out = reader_text(&request->body);
    CHECK(*out != NULL);
    return check_utf8(slice_of_text(*out), err);
}

static bool check_read(const Request *request, SqlError *err)
{
    return !request->body.failed ||
           sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "insufficient data left in message");
}

static bool check_end(const Request *request, SqlError *err)
{
    return check_read(request, err) &&
           (request->body.left == 0 ||
            sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "invalid message format"));
}

static Portal *portal_of(const Script *script, size_t index, Slice text, const Arguments *arguments)
{
    const Tree *entry = tree_item(tree_get(script->root, "stmts"), index);
    size_t start = (size_t)tree_number(entry, "stmt_location");
    size_t size = (size_t)tree_number(entry, "stmt_len"); /* 0 for all that is left */

    CHECK(start + size <= text.size);
    return portal_create(script_statement(script, index),
                         slice_make(text.data + start, size > 0 ? size : text.size - start),
                         arguments);
}

static bool run_whole(Session *session, Portal *portal, SqlError *err)
{
    session_begin_statement(session);
    if (!interrupt_check(&session->interrupt, err) || !portal_open(session, portal, err))
        return false;
    if (portal->shape.has_rows)
        message_shape(&session->output, &portal->shape);
    return portal_run(session, portal, 0, err) && session_pace(session, err);
}

bool handle_query(Request *request, SqlError *err)
{
    Session *session = request->session;
    Script script;
    bool ok = true;

    if (!read_text(request, &request->query, err) || !check_end(request, err))
        return false;
    prepared_remove(session, "");
    portals_close(session, "");
    if (!script_parse(request->query, &script, err))
        return false;
    Slice text = slice_of_text(request->query);

    session->transaction.is_script = script.count > 1;
    for (size_t i = 0; ok && i < MAX_OF(script.count, 1); i++) {
        Portal *portal = portal_of(&script, i, text, &(Arguments){0});

        ok = run_whole(session, portal, err);
        portal_release(portal);
    }
    session->transaction.is_script = false;
    script_free(&script);
    return ok;
}

static bool prepare(Request *request, const char *name, const Arguments *arguments, SqlError *err)
{
    Session *session = request->session;
    Slice text = slice_of_text(request->query);
    Script script;

    if (!script_parse(request->query, &script, err))
        return false;
    Portal *portal = portal_of(&script, 0, text, arguments);
    bool ok = (script.count <= 1 ||
               sql_fail(err, SQLSTATE_SYNTAX_ERROR,
                        "cannot insert multiple commands into a prepared statement")) &&
              portal_open(session, portal, err) && interrupt_check(&session->interrupt, err) &&
              prepared_add(session, name, text, false, portal, err);

    portal_release(portal);
    script_free(&script);
    return ok;
}

bool handle_parse(Request *request, SqlError *err)
{
    const char *name;

    if (!read_text(request, &name, err) || !read_text(request, &request->query, err))
        return false;
    size_t count = reader_u16_be(&request->body);
    Parameter *parameters = ARENA_ARRAY(&request->arena, Parameter, count);

    for (size_t i = 0; i < count; i++)
        parameters[i].oid = reader_u32_be(&request->body);
    if (!check_end(request, err))
        return false;
    if (name[0] == '\0')
        prepared_remove(request->session, "");
    if (!prepare(request, name, &(Arguments){parameters, count, .describes = true}, err))
        return false;
    message_empty(&request->session->output, '1');
    return true;
}

static bool read_formats(Request *request, Arguments *out, SqlError *err)
{
    size_t count = reader_u16_be(&request->body);
    bool *binary = ARENA_ARRAY(&request->arena, bool, MAX_OF(count, 1));

    for (size_t i = 0; i < count; i++) {
        uint16_t code = reader_u16_be(&request->body);

        if (code > 1)
            return sql_fail(err, SQLSTATE_INVALID_PARAMETER, "unsupported format code: %d",
                            (int16_t)code);
        binary[i] = code == 1;
    }
    out->binary = binary;
    out->binary_count = MAX_OF(count, 1);
    return true;
}

static bool read_value(Request *request, bool is_binary, Parameter *out, SqlError *err)
{
    Buffer text = {0};
    Slice value;

    if (!row_value(&request->body, &value))
        return true;
    bool ok = check_read(request, err) &&
              (!is_binary || decode_parameter(request->session, out->oid, value, &text, err));

    value = is_binary ? buffer_slice(&text) : value;
    ok = ok && check_utf8(value, err);
    if (ok)
        out->value = arena_slice_text(&request->arena, value);
    buffer_free(&text);
    return ok;
}

static bool read_arguments(Request *request, const Prepared *prepared, Arguments *out,
                           SqlError *err)
{
    Arguments formats = {0};

    if (!read_formats(request, &formats, err))
        return false;
    size_t count = reader_u16_be(&request->body);
    Parameter *parameters = ARENA_ARRAY(&request->arena, Parameter, count);
    size_t size = 0;

    if (!check_read(request, err))
        return false;
    if (formats.binary_count > 1 && formats.binary_count != count)
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                        "bind message has %zu parameter formats but %zu parameters",
                        formats.binary_count, count);
    if (count != prepared->parameter_count)
        return sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION,
                        "bind message supplies %zu parameters, but prepared statement \"%s\" "
                        "requires %zu",
                        count, prepared->name, prepared->parameter_count);
    for (size_t i = 0; i < count; i++) {
        parameters[i].oid = prepared->parameters[i].oid;
        if (!read_value(request, arguments_want_binary(&formats, i), &parameters[i], err))
            return false;
        /* A few bytes of a binary numeric can stand for very many digits. */
        size += parameters[i].value != NULL ? strlen(parameters[i].value) : 0;
        if (size > PARAMETER_BYTES_MAX)
            return sql_fail(err, SQLSTATE_LIMIT_EXCEEDED,
                            "the parameters take more than %zu bytes as text", PARAMETER_BYTES_MAX);
    }
    *out = (Arguments){.parameters = parameters, .parameter_count = count};
    return read_formats(request, out, err) && check_end(request, err);
}

bool handle_bind(Request *request, SqlError *err)
{
    Session *session = request->session;
    const char *name;
    const char *statement_name;
    const Prepared *prepared;
    Arguments arguments;
    Tree *statement;

    if (!read_text(request, &name, err) || !read_text(request, &statement_name, err) ||
        !check_read(request, err) || !prepared_find(session, statement_name, &prepared, err) ||
        !read_arguments(request, prepared, &arguments, err) ||
        !prepared_parse(prepared, &statement, err))
        return false;
    if (name[0] == '\0')
        portals_close(session, "");
    request->query = prepared->is_wrapped ? NULL : prepared->text;
    Portal *portal = portal_create(statement, slice_of_text(prepared->text), &arguments);
    bool is_select = tree_get(statement, "SelectStmt") != NULL;
    bool ok = portal_open(session, portal, err) &&
              (!is_select || prepared_check_shape(prepared, &portal->shape, err)) &&
              interrupt_check(&session->interrupt, err) && portals_add(session, name, portal, err);

    portal_release(portal);
    json_decref(statement);
    if (ok)
        message_empty(&session->output, '2');
    return ok;
}

/* Of a Describe or a Close. */
static bool read_target(Request *request, bool *is_portal, const char **name, SqlError *err)
{
    uint8_t kind = reader_u8(&request->body);

    *is_portal = kind == 'P';
    return read_text(request, name, err) && check_end(request, err) &&
           (kind == 'P' || kind == 'S' ||
            sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "invalid message subtype %d", kind));
}

static bool describe_statement(Session *session, const char *name, SqlError *err)
{
    const Prepared *prepared;

    if (!prepared_find(session, name, &prepared, err) ||
        (prepared->shape.has_rows && !transaction_check(session, err)))
        return false;
    size_t start = message_begin(&session->output, 't');

    message_u16(&session->output, (uint16_t)prepared->parameter_count);
    for (size_t i = 0; i < prepared->parameter_count; i++)
        message_u32(&session->output, prepared->parameters[i].oid);
    message_end(&session->output, start);
    message_shape(&session->output, &prepared->shape);
    return true;
}

bool handle_describe(Request *request, SqlError *err)
{
    Session *session = request->session;
    const char *name;
    bool is_portal;
    Portal *portal;

    if (!read_target(request, &is_portal, &name, err))
        return false;
    if (!is_portal)
        return describe_statement(session, name, err);
    if (!portals_find(session, "portal", name, &portal, err) ||
        (portal->shape.has_rows && !transaction_check(session, err)))
        return false;
    message_shape(&session->output, &portal->shape);
    return true;
}

bool handle_execute(Request *request, SqlError *err)
{
    Session *session = request->session;
    const char *name;
    Portal *portal;

    if (!read_text(request, &name, err))
        return false;
    int32_t rows_max = (int32_t)reader_u32_be(&request->body);

    if (!check_end(request, err) || !portals_find(session, "portal", name, &portal, err))
        return false;
    portal->references++;
    bool ok = portal_run(session, portal, (uint64_t)MAX_OF(rows_max, 0), err);
    portal_release(portal);
    transaction_move_on(session);
    return ok;
}

bool handle_close(Request *request, SqlError *err)
{
    const char *name;
    bool is_portal;

    if (!read_target(request, &is_portal, &name, err))
        return false;
    if (is_portal)
        portals_close(request->session, name);
    else
        prepared_remove(request->session, name);
    message_empty(&request->session->output, '3');
    return true;
}
