#include "source/mysql/connection.h"

#include "base/reader.h"
#include "source/mysql/login.h"
#include "source/mysql/protocol.h"

/* This undoes what a server's own defaults could do to us: change how values print, hide rows, or
 * end a long copy. MariaDB skips the first comment, and the others skip the second. */
static const char settings[] =
    "SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', autocommit = 1, completion_type = 0,"
    " sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_auto_is_null = 0,"
    " sql_quote_show_create = 1, wait_timeout = 31536000, net_write_timeout = 31536000"
    " /*!50708 , max_execution_time = 0 */"
    " /*M!100300 , max_statement_time = 0, idle_transaction_timeout = 0,"
    " idle_readonly_transaction_timeout = 0 */";

enum {
    PACKET_OK = 0,
    PACKET_END = 0xFE,
    PACKET_END_SIZE_MAX = 8, /* a longer one is a row that begins with a large value */
    SQLSTATE_SIZE = 6,       /* with its # */
    WIDTH_MAX = 1 << 16,

    CODE_LOCK_TIMEOUT = 1205,
    CODE_DEADLOCK = 1213,
};

/* The server's errors that pass. */
static const struct {
    unsigned first;
    unsigned last;
} passing_codes[] = {
    {1040, 1041}, /* out of connections or memory */
    {1047, 1047}, /* a Galera node is not ready */
    {1053, 1053}, /* shutting down */
    {1152, 1152}, /* aborted */
    {1154, 1161}, /* the network */
    {1184, 1184}, /* aborted */
    {1226, 1226}, /* over the account's limit */
    {1317, 1317}, /* KILL QUERY */
    {1927, 1927}, /* MariaDB's KILL */
    {3169, 3169}, /* MySQL's KILL */
    {4031, 4031}, /* idle for too long */
    {9001, 9005}, /* TiDB cannot reach its stores */

    {CODE_LOCK_TIMEOUT, CODE_LOCK_TIMEOUT},
    {CODE_DEADLOCK, CODE_DEADLOCK},
};

/* For a database, a login, a table, a column, and the whole server. */
static const unsigned denial_codes[] = {1044, 1045, 1142, 1143, 1227};

struct MyConnection {
    MyLogin login;
    MyWire wire;
    unsigned error_code;

    Slice *cells; /* of the last row */
    size_t width; /* 0 unless a result has rows to come */
};

static bool fail_as_damaged(Error *err)
{
    return error_set(err, ERROR_RETRY, "the server's answer is damaged");
}

static bool fail_as_told(MyConnection *connection, Slice packet, Error *err)
{
    Reader reader = reader_over(packet);
    ErrorKind kind = ERROR_FATAL;

    (void)reader_u8(&reader);
    unsigned code = __builtin_bswap16(reader_u16_be(&reader));

    if (reader.left > 0 && reader.next[0] == '#')
        (void)reader_slice(&reader, SQLSTATE_SIZE);
    if (reader.failed)
        return fail_as_damaged(err);
    for (size_t i = 0; i < COUNT_OF(passing_codes); i++)
        if (code >= passing_codes[i].first && code <= passing_codes[i].last)
            kind = ERROR_RETRY;
    connection->error_code = code;
    connection->width = 0;
    return error_set(err, kind, "%.*s (error %u)", (int)MIN_OF(reader.left, ERROR_TEXT_MAX),
                     (const char *)reader.next, code);
}

bool my_send_command(MyConnection *connection, uint8_t command, Slice body, Error *err)
{
    connection->error_code = 0;
    if (connection->width > 0)
        return error_set(err, ERROR_RETRY, "the connection was left in the middle of a result");
    return my_wire_send(&connection->wire, command, body, err);
}

bool my_read_packet(MyConnection *connection, int64_t timeout_ms, const Flag *wake, Slice *out,
                    Error *err)
{
    if (!my_wire_read(&connection->wire, timeout_ms, wake, out, err))
        return false;
    return out->size == 0 || LIKELY(out->data[0] != MY_PACKET_ERROR) ||
           fail_as_told(connection, *out, err);
}

static inline bool read_answer(MyConnection *connection, Slice *out, Error *err)
{
    return my_read_packet(connection, MY_WAIT_FOREVER, NULL, out, err) &&
           (out->size > 0 || fail_as_damaged(err));
}

static bool is_end(Slice packet)
{
    return packet.data[0] == PACKET_END && packet.size <= PACKET_END_SIZE_MAX;
}

/* Sends a statement, and reads up to its first row. A request for a local file is no number, and so
 * is refused. */
static bool begin(MyConnection *connection, Slice sql, Error *err)
{
    Slice packet;

    if (!my_send_command(connection, MY_COMMAND_QUERY, sql, err) ||
        !read_answer(connection, &packet, err))
        return false;
    if (packet.data[0] == PACKET_OK)
        return true;
    Reader reader = reader_over(packet);
    uint64_t width = my_take_packed(&reader);

    if (reader.failed || width == 0 || width > WIDTH_MAX)
        return fail_as_damaged(err);
    for (size_t i = 0; i <= width; i++) {
        if (!read_answer(connection, &packet, err))
            return false;
        if (is_end(packet) != (i == width))
            return fail_as_damaged(err);
    }
    connection->cells = memory_resize(connection->cells, width, sizeof(Slice));
    connection->width = width;
    return true;
}

static bool check_width(const MyConnection *connection, size_t width, Error *err)
{
    return width == 0 || connection->width == width ||
           error_set(err, ERROR_FATAL, "the server gave %zu columns where %zu were due",
                     connection->width, width);
}

bool my_scan_begin(MyConnection *connection, const char *sql, size_t width, Error *err)
{
    return begin(connection, slice_of_text(sql), err) && check_width(connection, width, err);
}

bool my_scan_next(MyConnection *connection, const Slice **cells, Error *err)
{
    size_t width = connection->width;
    Slice *row = connection->cells;
    Slice packet;

    *cells = NULL;
    if (width == 0)
        return true;
    if (!read_answer(connection, &packet, err))
        return false;
    if (is_end(packet)) {
        connection->width = 0;
        return true;
    }
    Reader reader = reader_over(packet);

    for (size_t i = 0; i < width; i++) {
        uint8_t first = reader_u8(&reader);

        row[i] = first == MY_PACKED_NULL ? (Slice){0}
                                         : reader_slice(&reader, my_finish_packed(&reader, first));
    }
    if (reader.failed || reader.left > 0)
        return fail_as_damaged(err);
    *cells = row;
    return true;
}

PRINTF_LIKE(3, 0)
static bool begin_formatted(MyConnection *connection, Error *err, const char *format,
                            va_list arguments)
{
    Buffer sql = {0};

    buffer_vprintf(&sql, format, arguments);
    bool ok = begin(connection, buffer_slice(&sql), err);

    buffer_free(&sql);
    return ok;
}

bool my_execute(MyConnection *connection, Error *err, const char *format, ...)
{
    va_list arguments;
    const Slice *cells;

    va_start(arguments, format);
    bool ok = begin_formatted(connection, err, format, arguments);
    va_end(arguments);
    while (ok && connection->width > 0)
        ok = my_scan_next(connection, &cells, err);
    return ok;
}

static bool collect(MyConnection *connection, Arena *arena, MyRows *out, Error *err)
{
    Buffer all = {0};
    const Slice *cells;
    bool ok;

    *out = (MyRows){.width = connection->width};
    for (; (ok = my_scan_next(connection, &cells, err)) && cells != NULL; out->count++) {
        for (size_t i = 0; i < out->width; i++) {
            Slice kept = cells[i].data != NULL ? arena_slice(arena, cells[i]) : cells[i];

            buffer_append(&all, &kept, sizeof kept);
        }
    }
    if (all.size > 0)
        out->cells = memcpy(arena_alloc(arena, all.size, 1), all.data, all.size);
    buffer_free(&all);
    return ok;
}

bool my_query(MyConnection *connection, Arena *arena, size_t width, MyRows *out, Error *err,
              const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    bool ok = begin_formatted(connection, err, format, arguments);
    va_end(arguments);
    return ok && check_width(connection, width, err) && collect(connection, arena, out, err);
}

bool my_query_row(MyConnection *connection, Arena *arena, size_t width, MyRows *out, Error *err,
                  const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    bool ok = begin_formatted(connection, err, format, arguments);
    va_end(arguments);
    if (!ok || !check_width(connection, width, err) || !collect(connection, arena, out, err))
        return false;
    return out->count == 1 ||
           error_set(err, ERROR_FATAL, "the server gave %zu rows where one was due", out->count);
}

bool my_connect(const MyAddress *address, size_t host, const Flag *cancel, MyConnection **out,
                Error *err)
{
    MyConnection *connection = NEW(MyConnection);

    *out = NULL;
    if (!my_login(address, host, cancel, &connection->login, &connection->wire, err)) {
        free(connection);
        return false;
    }
    if (!my_execute(connection, err, "%s", settings)) {
        my_close(connection);
        return error_wrap(err, "cannot set up a session");
    }
    *out = connection;
    return true;
}

MyConnection *my_connection_over(int socket)
{
    MyConnection *connection = NEW(MyConnection);

    my_wire_init(&connection->wire, socket, NULL, NULL);
    return connection;
}

void my_set_cancel(MyConnection *connection, const Flag *cancel)
{
    connection->wire.cancel = cancel;
}

void my_close(MyConnection *connection)
{
    if (connection == NULL)
        return;
    my_logout(&connection->login);
    my_wire_free(&connection->wire);
    free(connection->cells);
    free(connection);
}

uint64_t my_connection_id(const MyConnection *connection)
{
    return connection->login.id;
}

bool my_is_lost(const MyConnection *connection, const Error *err)
{
    return err->kind == ERROR_RETRY && connection->error_code != CODE_LOCK_TIMEOUT &&
           connection->error_code != CODE_DEADLOCK;
}

bool my_is_denied(const MyConnection *connection)
{
    for (size_t i = 0; i < COUNT_OF(denial_codes); i++)
        if (connection->error_code == denial_codes[i])
            return true;
    return false;
}

unsigned my_error_code(const MyConnection *connection)
{
    return connection->error_code;
}

/* Each of `specials` is doubled, and the first goes around it all. */
static const char *quote(Arena *arena, const char *text, const char *specials)
{
    char *quoted = arena_alloc(arena, 2 * strlen(text) + 3, 1);
    char *next = quoted;

    *next++ = specials[0];
    for (; *text != '\0'; text++) {
        if (strchr(specials, *text) != NULL)
            *next++ = *text;
        *next++ = *text;
    }
    *next = specials[0];
    return quoted;
}

const char *my_quote_name(Arena *arena, const char *name)
{
    return quote(arena, name, "`");
}

const char *my_quote_text(Arena *arena, const char *text)
{
    return quote(arena, text, "'\\");
}
