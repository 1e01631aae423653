#include "source/postgres/channel.h"

#include "source/postgres/sql.h"
#include "source/postgres/turn.h"

typedef struct {
    SourceLine base;
    Server server;
} Channel;

static Server *server_of(SourceLine *line)
{
    return &((Channel *)line)->server;
}

static void close_line(SourceLine *line)
{
    server_close(server_of(line));
    free(line);
}

static bool open_line(const SourceOptions *options, SourceLine **out, Error *err)
{
    Channel *channel = NEW(Channel);

    if (!server_open(&channel->server, options, err)) {
        close_line(&channel->base);
        return false;
    }
    *out = &channel->base;
    return true;
}

static bool now(SourceLine *line, char **position, Error *err)
{
    return server_now(server_of(line), position, err);
}

/* One transaction, since each that notifies takes a lock that all others need to commit. */
static bool notify(Server *server, TextList messages, Error *err)
{
    Arena arena = {0};
    Buffer sql = {0};

    for (size_t i = 0; i < messages.count; i++)
        buffer_printf(&sql, "notify \"%s\", %s;", server->channel,
                      sql_literal(&arena, messages.items[i]));
    bool ok = connection_query(&server->control, NULL, err, "%s", buffer_text(&sql));

    buffer_free(&sql);
    arena_free(&arena);
    return ok;
}

static bool send_messages(SourceLine *line, TextList messages, bool *is_attended, Error *err)
{
    *is_attended = !turn_look(server_of(line), err);
    return !*is_attended || (err->kind == ERROR_CONFLICT && notify(server_of(line), messages, err));
}

const LineDriver channel_driver = {
    .open = open_line,
    .close = close_line,
    .now = now,
    .send = send_messages,
};

bool channel_listen(Server *server, Error *err)
{
    return connection_query(&server->control, NULL, err, "listen \"%s\"", server->channel);
}

void channel_take(Server *server, MessageHandler *handle, void *context)
{
    for (PGnotify *message; (message = PQnotifies(server->control.pg)) != NULL;) {
        handle(context, message->extra);
        PQfreemem(message);
    }
}
