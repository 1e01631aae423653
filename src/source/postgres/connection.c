#include "source/postgres/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

/* The first five fix how values print. The rest undo what a role's or a database's own settings
 * could do to us: end a long copy, hide rows, or put someone's function in place of a built-in one.
 */
static const char settings[] = "set datestyle = 'ISO, YMD';"
                               "set intervalstyle = iso_8601;"
                               "set timezone = 'UTC';"
                               "set extra_float_digits = 3;"
                               "set bytea_output = hex;"
                               "set search_path = '';"
                               "set row_security = off;"
                               "set standard_conforming_strings = on;"
                               "set statement_timeout = 0;"
                               "set lock_timeout = 0;"
                               "set idle_in_transaction_session_timeout = 0;"
                               "set default_transaction_read_only = off;"
                               "set default_transaction_isolation = 'read committed';"
                               "set synchronous_commit = local;"
                               "set client_min_messages = notice;"
                               "set jit = off;"
                               "set idle_session_timeout = 0;";

enum {
    WAIT_MS_MAX = 100, /* TLS can hold bytes that the socket no longer shows */
    STANDBY_WARNING_INTERVAL_MS = 60000,
    VERSION_MIN = 140000,
    VERSION_WITH_TRANSACTION_TIMEOUT = 170000,
};

/* libpq gives no SQLSTATE for a refused connection, only the server's words. */
static const struct {
    const char *words;
    ErrorKind kind;
    const char *hint;
} refusals[] = {
    {"authentication failed", ERROR_FATAL, "check the user name and the password in --source"},
    {"no password supplied", ERROR_FATAL, "give the password in --source, PGPASSWORD or ~/.pgpass"},
    {"pg_hba.conf", ERROR_FATAL,
     "allow this user, database and address in pg_hba.conf, and reload"},
    {"start walsender", ERROR_FATAL, "as a superuser, run: ALTER ROLE <user> REPLICATION"},
    {"start WAL sender", ERROR_FATAL, "as a superuser, run: ALTER ROLE <user> REPLICATION"},
    {"not permitted to log in", ERROR_FATAL, "as a superuser, run: ALTER ROLE <user> LOGIN"},
    {"permission denied", ERROR_FATAL, "run: GRANT CONNECT ON DATABASE <database> TO <user>"},
    {"does not exist", ERROR_FATAL, "check the user name and the database in --source"},
    {"max_wal_senders", ERROR_RETRY,
     "raise max_wal_senders and restart Postgres: walberg needs one, and one more to start a copy"},
    {"too many", ERROR_RETRY, "lower --copy-jobs, or raise the limit on connections"},
    {"hot standby", ERROR_RETRY, HINT_FIND_PRIMARY},
    {"", ERROR_RETRY, "check that Postgres is running, and the host and port in --source"},
};

/* Lost connections, shutdowns and cancels, deadlocks, too many connections, a lock that was not to
 * be had, an object in use. */
static const char *const passing_states[] = {"08", "57", "40", "53300", "55P03", "55006"};

/* An unescaped @ or / in a password moves the rest of it into a field that libpq would print. */
static bool spills_password(const PQconninfoOption *options)
{
    bool has_user = false;
    bool spilled = false;

    for (const PQconninfoOption *option = options; option->keyword != NULL; option++) {
        const char *value = option->val;

        if (value == NULL || value[0] == '\0')
            continue;
        if (strcmp(option->keyword, "user") == 0)
            has_user = true;
        else if (strcmp(option->keyword, "host") == 0)
            spilled |= value[0] != '/' && strchr(value + 1, '@') != NULL;
        else if (strcmp(option->keyword, "port") == 0)
            spilled |= value[strspn(value, "0123456789, ")] != '\0';
        else if (strcmp(option->keyword, "dbname") == 0)
            spilled |= !has_user && strchr(value, '@') != NULL;
    }
    return spilled;
}

/* libpq's own complaint would quote the address, password and all. */
static bool check_address(const char *address, Error *err)
{
    PQconninfoOption *options = PQconninfoParse(address, NULL);
    bool valid = options != NULL && !spills_password(options);

    PQconninfoFree(options);
    if (valid)
        return true;
    error_set(err, ERROR_USAGE, "--source is not a valid Postgres connection string");
    return error_hint(err, "write it as postgres://user:password@host:5432/database, with only "
                           "parameters that libpq knows; in a password write @ as %%40, / as %%2F "
                           "and %% as %%25");
}

static int first_line_size(const char *text)
{
    return (int)strcspn(text, "\n");
}

static bool explain_refusal(const Connection *connection, Error *err)
{
    const char *message = PQerrorMessage(connection->pg);
    size_t index = 0;

    while (strstr(message, refusals[index].words) == NULL)
        index++;
    /* With several hosts, or with and without TLS, each try has its own line. */
    const char *line = strstr(message, refusals[index].words);
    while (line > message && line[-1] != '\n')
        line--;
    error_set(err, refusals[index].kind, "cannot connect to Postgres: %.*s", first_line_size(line),
              line);
    return error_hint(err, "%s", refusals[index].hint);
}

/* The server repeats this one for as long as it holds the stream back, and gives no other sign. */
static void warn_of_absent_standby(const char *message)
{
    static _Atomic int64_t next_ms;
    int64_t now_ms = clock_monotonic_ms();
    Error warning;

    if (now_ms < atomic_load(&next_ms))
        return;
    atomic_store(&next_ms, now_ms + STANDBY_WARNING_INTERVAL_MS);
    error_set(&warning, ERROR_RETRY, "the stream waits for a standby: %.*s",
              first_line_size(message), message);
    error_hint(&warning,
               "start that standby, or take its slot out of synchronized_standby_slots and reload");
    log_error(LOG_WARN, &warning);
}

static void log_notice(void *context, const char *message)
{
    (void)context;
    if (strstr(message, "synchronized_standby_slots") != NULL)
        warn_of_absent_standby(message);
    else
        log_debug("Postgres says: %.*s", first_line_size(message), message);
}

static bool configure(Connection *connection, Error *err)
{
    int version = connection_version(connection);

    if (version < VERSION_MIN) {
        error_set(err, ERROR_FATAL, "the source runs Postgres %s, which is too old",
                  PQparameterStatus(connection->pg, "server_version"));
        return error_hint(err, "upgrade it to Postgres 14 or later");
    }
    PQsetNoticeProcessor(connection->pg, log_notice, NULL);
    return connection_query(
        connection, NULL, err, "%s%s", settings,
        version >= VERSION_WITH_TRANSACTION_TIMEOUT ? "set transaction_timeout = 0" : "");
}

bool connection_open(Connection *connection, const char *address, ConnectionKind kind,
                     const Flag *cancel, Error *err)
{
    /* The address may override what stands before it. SQL_ASCII asks for no conversion. */
    const char *const keys[] = {"fallback_application_name",
                                "connect_timeout",
                                "keepalives_idle",
                                "keepalives_interval",
                                "keepalives_count",
                                "tcp_user_timeout",
                                "target_session_attrs",
                                "dbname",
                                "client_encoding",
                                "replication",
                                NULL};
    const char *mode = kind == CONNECTION_REPLICATION ? "database" : "false";
    const char *const values[] = {"walberg", "10",    "30",        "10", "3", "60000",
                                  "primary", address, "SQL_ASCII", mode, NULL};

    *connection = (Connection){.cancel = cancel};
    if (!check_address(address, err))
        return false;
    connection->pg = memory_require(PQconnectdbParams(keys, values, 1));
    bool ok = PQstatus(connection->pg) == CONNECTION_OK ? configure(connection, err)
                                                        : explain_refusal(connection, err);
    if (!ok)
        connection_close(connection);
    return ok;
}

void connection_close(Connection *connection)
{
    PQfinish(connection->pg);
    connection->pg = NULL;
}

static void append_option(Buffer *out, const char *keyword, const char *value)
{
    buffer_printf(out, "%s='", keyword);
    for (const char *next = value; *next != '\0'; next++)
        buffer_printf(out, "%s%c", *next == '\'' || *next == '\\' ? "\\" : "", *next);
    buffer_printf(out, "' ");
}

/* Of two values for one keyword, libpq takes the later. */
const char *connection_address(const Connection *connection, const char *address, Arena *arena)
{
    PQconninfoOption *options = memory_require(PQconninfoParse(address, NULL));
    Buffer text = {0};

    for (const PQconninfoOption *option = options; option->keyword != NULL; option++)
        if (option->val != NULL)
            append_option(&text, option->keyword, option->val);
    append_option(&text, "host", PQhost(connection->pg));
    append_option(&text, "hostaddr", PQhostaddr(connection->pg));
    append_option(&text, "port", PQport(connection->pg));
    const char *narrowed = arena_text(arena, buffer_text(&text));

    buffer_free(&text);
    PQconninfoFree(options);
    return narrowed;
}

int connection_version(const Connection *connection)
{
    return PQserverVersion(connection->pg);
}

bool connection_fail(Connection *connection, const PGresult *result, Error *err)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

    (void)snprintf(connection->sqlstate, sizeof connection->sqlstate, "%s", state ? state : "");
    if (state == NULL) {
        const char *message = PQerrorMessage(connection->pg);

        return error_set(err, ERROR_RETRY, "lost the connection to Postgres: %.*s",
                         first_line_size(message), message);
    }
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

    error_set(err, ERROR_FATAL, "%s%s%s", PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY),
              detail ? ". " : "", detail ? detail : "");
    for (size_t i = 0; i < COUNT_OF(passing_states); i++)
        if (text_starts_with(state, passing_states[i]))
            err->kind = ERROR_RETRY;
    return error_hint(err, "%s", hint ? hint : "");
}

bool connection_failed_with(const Connection *connection, const char *sqlstate)
{
    return strcmp(connection->sqlstate, sqlstate) == 0;
}

/* Closing alone would leave a server process that waits for a lock where it is. */
static bool cancel_statement(Connection *connection, Error *err)
{
    PGcancel *request = PQgetCancel(connection->pg);
    char reason[256];

    if (request != NULL && !PQcancel(request, reason, sizeof reason))
        log_debug("cannot cancel a statement: %s", reason);
    PQfreeCancel(request);
    return error_set(err, ERROR_CANCELLED, "cancelled");
}

bool connection_wait(Connection *connection, Error *err)
{
    struct pollfd watched[] = {
        {.fd = PQsocket(connection->pg), .events = POLLIN},
        {.fd = connection->cancel ? connection->cancel->descriptor : -1, .events = POLLIN},
    };

    if (watched[0].fd < 0)
        return connection_fail(connection, NULL, err);
    if (poll(watched, COUNT_OF(watched), WAIT_MS_MAX) < 0 && errno != EINTR)
        return error_system(err, errno, "cannot wait for Postgres");
    if (watched[1].revents != 0)
        return cancel_statement(connection, err);
    return PQconsumeInput(connection->pg) || connection_fail(connection, NULL, err);
}

static bool next_result(Connection *connection, PGresult **out, Error *err)
{
    while (PQisBusy(connection->pg))
        if (!connection_wait(connection, err))
            return false;
    *out = PQgetResult(connection->pg);
    return true;
}

bool connection_finish(Connection *connection, PGresult **out, Error *err)
{
    PGresult *last = NULL;
    PGresult *next = NULL;
    ExecStatusType status = PGRES_COMMAND_OK;
    bool ok = true;

    connection->sqlstate[0] = '\0';
    while (status != PGRES_COPY_OUT && status != PGRES_COPY_BOTH &&
           (ok = next_result(connection, &next, err)) && next != NULL) {
        if (status == PGRES_FATAL_ERROR) { /* the first error is the cause */
            PQclear(next);
            continue;
        }
        PQclear(last);
        last = next;
        status = PQresultStatus(last);
    }
    if (status == PGRES_FATAL_ERROR)
        ok = connection_fail(connection, last, err);
    if (ok && out != NULL)
        *out = last;
    else
        PQclear(last);
    return ok;
}

PRINTF_LIKE(3, 0)
static bool send_query(Connection *connection, Error *err, const char *format, va_list arguments)
{
    Buffer sql = {0};

    buffer_vprintf(&sql, format, arguments);
    bool sent = PQsendQuery(connection->pg, buffer_text(&sql));
    buffer_free(&sql);
    return sent || connection_fail(connection, NULL, err);
}

bool connection_query(Connection *connection, PGresult **out, Error *err, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    bool sent = send_query(connection, err, format, arguments);
    va_end(arguments);
    return sent && connection_finish(connection, out, err);
}

bool connection_query_row(Connection *connection, PGresult **out, Error *err, const char *format,
                          ...)
{
    va_list arguments;

    va_start(arguments, format);
    bool sent = send_query(connection, err, format, arguments);
    va_end(arguments);
    if (!sent || !connection_finish(connection, out, err))
        return false;
    int rows = PQntuples(*out);
    if (rows == 1)
        return true;
    PQclear(*out);
    return error_set(err, ERROR_FATAL, "Postgres gave %d rows where one was due", rows);
}

bool result_bool(const PGresult *result, int row, int column)
{
    return PQgetvalue(result, row, column)[0] == 't';
}

int64_t result_number(const PGresult *result, int row, int column)
{
    return strtoll(PQgetvalue(result, row, column), NULL, 10);
}

Lsn result_lsn(const PGresult *result, int column)
{
    Lsn lsn;

    return lsn_parse(PQgetvalue(result, 0, column), &lsn) ? lsn : 0;
}

uint32_t result_oid(const PGresult *result, int row, int column)
{
    return (uint32_t)result_number(result, row, column);
}
