/* One connection, for one thread at a time. Only its own files include the client library, whose
 * names clash with those of mysql_type.h.
 *
 * Its session speaks utf8mb4, has the time zone +00:00 and an empty sql_mode, commits each
 * statement, has no limit on rows or time, and waits as long as need be for us to read.
 *
 * A lost connection is ERROR_RETRY, and after it or ERROR_CANCELLED it can only be closed. */
#ifndef WALBERG_SOURCE_MYSQL_CONNECTION_H
#define WALBERG_SOURCE_MYSQL_CONNECTION_H

#include "base/buffer.h"
#include "base/flag.h"
#include "source/mysql/address.h"

typedef struct MyConnection MyConnection;

/* A cell is followed by a NUL. That of an SQL NULL has no data. */
typedef struct {
    const Slice *cells;
    size_t count;
    size_t width;
} MyRows;

static inline const char *my_cell(const MyRows *rows, size_t row, size_t column)
{
    return (const char *)rows->cells[row * rows->width + column].data;
}

/* The same with "" for NULL. */
static inline const char *my_cell_text(const MyRows *rows, size_t row, size_t column)
{
    const char *text = my_cell(rows, row, column);

    return text != NULL ? text : "";
}

/* `cancel` may be NULL. It ends the waits of this call and of all later ones. */
MUST_CHECK bool my_connect(const MyAddress *address, size_t host, const Flag *cancel,
                           MyConnection **out, Error *err);

/* Over a socket that is past its login and does not block. It stays the caller's. */
MyConnection *my_connection_over(int socket);

void my_set_cancel(MyConnection *connection, const Flag *cancel);

/* Takes NULL. It does not wait for the rest of a result. */
void my_close(MyConnection *connection);

/* The server's number for it, as KILL takes it. Any thread. */
uint64_t my_connection_id(const MyConnection *connection);

/* Whether the last error has ended it, as a KILL of it or of its statement does. */
bool my_is_lost(const MyConnection *connection, const Error *err);

/* Whether the last error says that our account lacks a privilege. */
bool my_is_denied(const MyConnection *connection);

/* The server's number for the last error; 0 if that was not the server's. */
unsigned my_error_code(const MyConnection *connection);

MUST_CHECK bool my_execute(MyConnection *connection, Error *err, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Fails unless the result is `width` columns wide. With 0 any will do. */
MUST_CHECK bool my_query(MyConnection *connection, Arena *arena, size_t width, MyRows *out,
                         Error *err, const char *format, ...) PRINTF_LIKE(6, 7);

/* The same, and fails unless there is just one row. */
MUST_CHECK bool my_query_row(MyConnection *connection, Arena *arena, size_t width, MyRows *out,
                             Error *err, const char *format, ...) PRINTF_LIKE(6, 7);

/* A result, row by row and with no copy. The cells are valid until the next call, and have no NUL
 * after them. `*cells` is NULL after the last row. */
MUST_CHECK bool my_scan_begin(MyConnection *connection, const char *sql, size_t width, Error *err);
MUST_CHECK bool my_scan_next(MyConnection *connection, const Slice **cells, Error *err);

/* For a command that is answered by a stream of packets. A packet is whole, however large, and
 * valid until the next call. It has no data if none began to arrive in time, or before `wake` was
 * raised, which may be NULL; nor if one stalls for a second, which a later call then gives. An
 * error packet is a failure. */
MUST_CHECK bool my_send_command(MyConnection *connection, uint8_t command, Slice body, Error *err);
MUST_CHECK bool my_read_packet(MyConnection *connection, int64_t timeout_ms, const Flag *wake,
                               Slice *out, Error *err);

/* Users' text, for a statement. */
const char *my_quote_name(Arena *arena, const char *name);
const char *my_quote_text(Arena *arena, const char *text);

#endif
