/* COPY TO STDOUT. As in Postgres, each CopyData message holds one row. */
#include "query/session/commands.h"
#include "query/session/copy_options.h"

/* The signature, no flags and no extension. */
static const char binary_header[19] = "PGCOPY\n\377\r\n";

static Tree *select_from_table(const Tree *body)
{
    const Tree *names = tree_get(body, "attlist");
    Tree *columns = memory_require(json_array());

    for (size_t i = 0; i < tree_count(names); i++)
        json_array_append_new(columns,
                              json_pack("{s:{s:[O]}}", "ColumnRef", "fields", tree_item(names, i)));
    if (tree_count(names) == 0)
        json_array_append_new(columns,
                              json_pack("{s:{s:[{s:{}}]}}", "ColumnRef", "fields", "A_Star"));
    return select_of(columns, tree_get(body, "relation"));
}

static void send_start(const CopyOptions *options, const Shape *shape, Buffer *out)
{
    size_t start = message_begin(out, 'H');

    buffer_append_byte(out, options->is_binary);
    message_u16(out, (uint16_t)shape->count);
    for (size_t i = 0; i < shape->count; i++)
        message_u16(out, options->is_binary);
    message_end(out, start);
    if (options->has_header) {
        start = message_begin(out, 'd');
        copy_format_header(&options->format, shape, out);
        message_end(out, start);
    }
}

/* A row in the binary format is the body of a DataRow. */
static void send_binary(Slice body, bool is_first, Buffer *out)
{
    size_t start = message_begin(out, 'd');

    buffer_append(out, binary_header, is_first ? sizeof binary_header : 0);
    buffer_append_slice(out, body);
    message_end(out, start);
}

static bool send_rows(Session *session, Portal *portal, const CopyOptions *options,
                      size_t column_count, SqlError *err)
{
    Buffer *out = &session->output;
    Slice row;

    for (;; portal->count++) {
        if (!session_pace(session, err) || !plan_next(portal->plan, &row, err))
            return false;
        if (row.size == 0)
            break;
        if (options->is_binary) {
            send_binary(slice_make(row.data + MESSAGE_HEADER_SIZE, row.size - MESSAGE_HEADER_SIZE),
                        portal->count == 0, out);
        } else {
            size_t start = message_begin(out, 'd');

            copy_format_row(&options->format, row, column_count, out);
            message_end(out, start);
        }
    }
    if (options->is_binary)
        send_binary(slice_of_text("\xFF\xFF"), portal->count == 0, out);
    message_empty(out, 'c');
    return true;
}

bool run_copy(Session *session, Portal *portal, SqlError *err)
{
    const Tree *body = tree_body(portal->statement);
    const Tree *query = tree_get(body, "query");
    CopyOptions options;

    if (tree_get(body, "filename") != NULL || tree_flag(body, "is_program")) {
        sql_fail(err, SQLSTATE_NO_PRIVILEGE,
                 "walberg does not allow COPY with a file or a program");
        return sql_hint(err, "use COPY TO STDOUT, or psql's \\copy");
    }
    if (tree_flag(body, "is_from"))
        return refuse_write("COPY FROM", err);
    if (!copy_options_read(tree_get(body, "options"), &portal->arena, &options, err))
        return false;
    bool *is_binary = ARENA_NEW(&portal->arena, bool);

    *is_binary = options.is_binary;
    portal->arguments.binary = is_binary;
    portal->arguments.binary_count = 1;
    if (query == NULL)
        query = portal->made = select_from_table(body);
    if (!open_plan(session, portal, query, err))
        return false;
    Shape shape = plan_shape(portal->plan, &portal->arena);

    if (!copy_options_fit(&options, &shape, &portal->arena, err))
        return false;
    send_start(&options, &shape, &session->output);
    return send_rows(session, portal, &options, shape.count, err);
}
