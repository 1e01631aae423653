/* A sender runs a statement that sleeps, and has the messages in its text. Meanwhile it holds a
 * named lock, the bell, which is cheap to ask about. The receiver then reads the process list,
 * where an account sees its own sessions. */
#include "source/mysql/line.h"

#include <inttypes.h>

#include "base/log.h"
#include "codec/base64.h"
#include "source/mysql/protocol.h"
#include "source/mysql/turn.h"

#define BELL "bell"

/* It takes the bell's name. Then come lines in base64, and a quote. */
#define STATEMENT_START "DO GET_LOCK(%s, 0), SLEEP(1), RELEASE_LOCK(%s), '"

enum {
    /* MySQL's process list cuts a statement at 21845 characters. */
    LINES_SIZE_MAX = 16000,
    SENDERS_MAX = 64,
};

typedef struct {
    SourceLine base;
    SourceOptions options;
    MyServer server;
    bool is_sleeping;
    size_t next; /* the message to begin with, as not all may fit in one statement */
} Line;

static const char *statement_start(const MyServer *server, Arena *arena)
{
    const char *bell = my_lock_name(server, BELL, arena);

    return arena_printf(arena, STATEMENT_START, bell, bell);
}

static void close_line(SourceLine *base)
{
    my_server_close(&((Line *)base)->server);
    free(base);
}

/* A lake goes on by offsets after GTIDs are turned on. */
static void count_as_lake(MyServer *server, const char *lake_position)
{
    MyPosition position = {0};

    if (lake_position != NULL && server->counting == MY_POSITION_GTIDS &&
        my_position_parse(&position, lake_position) && position.kind == MY_POSITION_OFFSET)
        server->counting = MY_POSITION_OFFSET;
    my_position_free(&position);
}

static bool open_line(const SourceOptions *options, SourceLine **out, Error *err)
{
    Line *line = NEW(Line);

    line->options = *options;
    if (!my_server_open(&line->server, &line->options, err)) {
        close_line(&line->base);
        return false;
    }
    count_as_lake(&line->server, options->lake_position);
    *out = &line->base;
    return true;
}

static bool await_waking(Line *line, Error *err)
{
    bool was_sleeping = line->is_sleeping;

    line->is_sleeping = false;
    return !was_sleeping || my_read_packet(line->server.control, INT64_MAX, NULL, &(Slice){0}, err);
}

static bool now(SourceLine *base, char **position, Error *err)
{
    Line *line = (Line *)base;
    MyPosition reached = {0};
    bool ok = await_waking(line, err) &&
              my_server_now(&line->server, line->server.control, &reached, err);

    if (ok)
        *position = my_position_text(&reached);
    my_position_free(&reached);
    return ok;
}

static bool gather(Line *line, TextList messages, Buffer *lines, Error *err)
{
    for (size_t i = 0; i < messages.count; i++, line->next++) {
        const char *message = messages.items[line->next % messages.count];

        if (lines->size + strlen(message) >= LINES_SIZE_MAX)
            break;
        buffer_printf(lines, "%s\n", message);
    }
    if (lines->size > 0 || messages.count == 0)
        return true;
    error_set(err, ERROR_FATAL, "the server's set of GTIDs is too long to go in a request");
    return error_hint(err, "stop sync, and run resync again");
}

static bool fall_asleep(Line *line, TextList messages, Error *err)
{
    Arena arena = {0};
    Buffer lines = {0};
    Buffer sql = {0};

    if (gather(line, messages, &lines, err)) {
        buffer_append_text(&sql, statement_start(&line->server, &arena));
        base64_format(buffer_slice(&lines), &sql);
        buffer_append_byte(&sql, '\'');
        line->is_sleeping =
            my_send_command(line->server.control, MY_COMMAND_QUERY, buffer_slice(&sql), err);
    }
    buffer_free(&sql);
    buffer_free(&lines);
    arena_free(&arena);
    return line->is_sleeping;
}

static bool send_messages(SourceLine *base, TextList messages, bool *is_attended, Error *err)
{
    Line *line = (Line *)base;

    return await_waking(line, err) && my_turn_is_taken(&line->server, is_attended, err) &&
           (!*is_attended || fall_asleep(line, messages, err));
}

const LineDriver my_line_driver = {
    .open = open_line,
    .close = close_line,
    .now = now,
    .send = send_messages,
};

/* Any user can run such a statement, with any text. */
static void take_in(MyInbox *inbox, const char *statement, const char *start)
{
    if (strncmp(statement, start, strlen(start)) != 0)
        return;
    const char *lines = statement + strlen(start);

    if (base64_parse(slice_make(lines, strcspn(lines, "'")), &inbox->messages))
        buffer_append_byte(&inbox->messages, '\n');
}

/* The sender may also just have gone. */
static bool note_unseen(MyInbox *inbox, const MyServer *server, uint64_t sender, Error *err)
{
    uint64_t holder;
    Error warning;

    if (!my_lock_holder(server, BELL, &holder, err))
        return false;
    if (holder != sender || inbox->has_warned)
        return true;
    inbox->has_warned = true;
    error_set(&warning, ERROR_FATAL,
              "cannot read a request of walberg resync, which runs under another account");
    error_hint(&warning,
               "give resync the same user as sync, or run GRANT PROCESS ON *.* TO %s; and "
               "start sync again",
               server->account);
    log_error(LOG_WARN, &warning);
    return true;
}

bool my_inbox_fetch(MyInbox *inbox, const MyServer *server, Error *err)
{
    Arena arena = {0};
    uint64_t sender;
    MyRows rows;

    if (!my_lock_holder(server, BELL, &sender, err))
        return false;
    if (sender == 0)
        return true;
    const char *start = statement_start(server, &arena);
    bool ok = my_query(server->control, &arena, 1, &rows, err,
                       "SELECT INFO FROM information_schema.PROCESSLIST"
                       " WHERE ID = %" PRIu64 " OR LOCATE(%s, INFO) = 1 LIMIT %d",
                       sender, my_quote_text(&arena, start), SENDERS_MAX);

    for (size_t i = 0; ok && i < rows.count; i++)
        take_in(inbox, my_cell_text(&rows, i, 0), start);
    ok = ok && (rows.count > 0 || note_unseen(inbox, server, sender, err));
    arena_free(&arena);
    return ok;
}

void my_inbox_take(MyInbox *inbox, MessageHandler *handle, void *context)
{
    char *rest = buffer_text(&inbox->messages);

    for (const char *message; (message = strsep(&rest, "\n")) != NULL;)
        if (message[0] != '\0')
            handle(context, message);
    inbox->messages.size = 0;
}

void my_inbox_free(MyInbox *inbox)
{
    buffer_free(&inbox->messages);
}
