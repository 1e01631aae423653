#include "source/mysql/server.h"

#include "base/log.h"
#include "base/text.h"

/* So that a stream which is to go on from a copy of such a server finds a gap. */
#define UNLOGGED_POSITION "unlogged.000000:0"

enum {
    MYSQL_VERSION_MIN = 80022, /* before it, table maps say otherwise which columns are signed */
    MARIADB_VERSION_MIN = 100500,
    MYSQL_VERSION_WITH_LOG_STATUS = 80200,
    LOG_STATUS_WIDTH_MIN = 4,
};

static unsigned parse_version(const char *text)
{
    unsigned version = 0;

    for (int part = 0; part < 3; part++) {
        char *end;

        version = version * 100 + (unsigned)MIN_OF(strtoul(text, &end, 10), 99);
        text = *end == '.' ? end + 1 : end;
    }
    return version;
}

/* TiDB can be told to give any version, but only it has this variable. */
static bool find_flavor(MyServer *server, const char *version, Error *err)
{
    server->flavor = MY_FLAVOR_TIDB;
    if (strstr(version, "TiDB") != NULL ||
        my_execute(server->control, err, "SELECT @@tidb_current_ts"))
        return true;
    server->flavor = strstr(version, "MariaDB") != NULL ? MY_FLAVOR_MARIADB : MY_FLAVOR_MYSQL;
    return err->kind == ERROR_FATAL;
}

static bool recognize(MyServer *server, const char *version, Error *err)
{
    if (!find_flavor(server, version, err))
        return false;
    server->version = parse_version(version);
    if (server->flavor == MY_FLAVOR_TIDB ||
        server->version >=
            (server->flavor == MY_FLAVOR_MARIADB ? MARIADB_VERSION_MIN : MYSQL_VERSION_MIN))
        return true;
    error_set(err, ERROR_FATAL, "the source runs version %s, which is too old", version);
    return error_hint(err, "upgrade it to MySQL 8.0.22 or MariaDB 10.5, or later");
}

/* A user's name may have an @, and a host's may not. */
static const char *quote_account(const char *account, Arena *arena)
{
    char *user = arena_text(arena, account);
    char *host = strrchr(user, '@');

    if (host == NULL)
        return my_quote_text(arena, user);
    *host++ = '\0';
    return arena_printf(arena, "%s@%s", my_quote_text(arena, user), my_quote_text(arena, host));
}

static bool read_value(MyConnection *connection, const char *variable, Arena *arena,
                       const char **out, Error *err)
{
    MyRows row;

    if (!my_query_row(connection, arena, 1, &row, err, "SELECT @@%s", variable))
        return false;
    *out = my_cell_text(&row, 0, 0);
    return true;
}

/* All servers of a TiDB cluster are one to us. */
static bool read_identity(MyFlavor flavor, MyConnection *connection, Arena *arena, const char **out,
                          Error *err)
{
    bool is_mariadb = flavor == MY_FLAVOR_MARIADB;

    *out = "tidb";
    if (flavor == MY_FLAVOR_TIDB)
        return true;
    if (!read_value(connection, is_mariadb ? "global.server_id" : "global.server_uuid", arena, out,
                    err))
        return false;
    *out = arena_printf(arena, "%s%s", is_mariadb ? MY_IDENTITY_MARIADB : MY_IDENTITY_MYSQL, *out);
    return true;
}

bool my_server_read_writers(MyConnection *connection, Arena *arena, const char **out, Error *err)
{
    return read_value(connection, "global.gtid_binlog_state", arena, out, err);
}

static bool choose_counting(MyServer *server, Error *err)
{
    const char *mode;

    server->counting =
        server->flavor == MY_FLAVOR_TIDB ? MY_POSITION_TIMESTAMP : MY_POSITION_OFFSET;
    if (!server->has_log)
        return true;
    if (server->flavor == MY_FLAVOR_MARIADB) {
        server->counting = MY_POSITION_DOMAINS;
        return my_server_read_writers(server->control, &server->arena, &server->writers, err);
    }
    if (!read_value(server->control, "global.gtid_mode", &server->arena, &mode, err))
        return false;
    if (text_equal(mode, "ON"))
        server->counting = MY_POSITION_GTIDS;
    return true;
}

/* Since 8.4 TiDB has no log_bin. */
static bool inspect(MyServer *server, Error *err)
{
    MyRows row;

    if (!my_query_row(server->control, &server->arena, 1, &row, err, "SELECT VERSION()") ||
        !recognize(server, my_cell_text(&row, 0, 0), err) ||
        !my_query_row(server->control, &server->arena, 3, &row, err,
                      "SELECT CURRENT_USER(), @@lower_case_table_names, %s",
                      server->flavor == MY_FLAVOR_TIDB ? "0" : "@@log_bin"))
        return false;
    server->account = quote_account(my_cell_text(&row, 0, 0), &server->arena);
    server->folds_names = !text_equal(my_cell(&row, 0, 1), "0");
    server->has_log = text_equal(my_cell(&row, 0, 2), "1");
    return read_identity(server->flavor, server->control, &server->arena, &server->identity, err) &&
           choose_counting(server, err);
}

/* While the primary is away for a moment, a replica that lags would look like a gap. */
static bool check_writable(MyServer *server, Error *err)
{
    const char *is_read_only;

    if (!read_value(server->control, "global.read_only", &server->arena, &is_read_only, err))
        return false;
    if (text_equal(is_read_only, "0") || text_equal(is_read_only, "OFF"))
        return true;
    error_set(err, ERROR_RETRY, "the server at %s is read-only",
              my_address_place(&server->address, server->host, &server->arena));
    return error_hint(err, "of several hosts walberg takes a primary; to read a replica, name only "
                           "that one in --source");
}

static bool try_host(MyServer *server, Error *err)
{
    my_close(server->control);
    return my_connect(&server->address, server->host, server->options->cancel, &server->control,
                      err) &&
           (server->address.host_count == 1 || check_writable(server, err));
}

/* A server that answers and turns us away is no reason to try the next. */
static bool connect_to_first(MyServer *server, Error *err)
{
    while (!try_host(server, err)) {
        if (err->kind != ERROR_RETRY || server->host + 1 == server->address.host_count)
            return false;
        log_error(server->options->is_reconnect ? LOG_DEBUG : LOG_INFO, err);
        server->host++;
    }
    return true;
}

bool my_server_open(MyServer *server, const SourceOptions *options, Error *err)
{
    *server = (MyServer){.options = options};
    if (!my_address_parse(options->address, &server->arena, &server->address, err) ||
        !connect_to_first(server, err) || !inspect(server, err))
        return false;
    server->charsets = my_charsets_create();
    if (my_server_now(server, server->control, &server->reached, err))
        return true;
    /* That tells of all that is missing at once. */
    if (my_is_denied(server->control) && options->wants_stream)
        return my_server_check_log(server, err) &&
               my_server_now(server, server->control, &server->reached, err);
    return false;
}

void my_server_close(MyServer *server)
{
    my_close(server->control);
    my_charsets_free(server->charsets);
    my_position_free(&server->reached);
    arena_free(&server->arena);
    *server = (MyServer){0};
}

bool my_server_connect(const MyServer *server, const Flag *cancel, MyConnection **out, Error *err)
{
    Arena arena = {0};
    const char *identity;
    bool ok = my_connect(&server->address, server->host, cancel, out, err) &&
              read_identity(server->flavor, *out, &arena, &identity, err) &&
              (text_equal(identity, server->identity) ||
               error_set(err, ERROR_RETRY, "another server now answers at %s",
                         my_address_place(&server->address, server->host, &arena)));

    if (!ok) {
        my_close(*out);
        *out = NULL;
    }
    arena_free(&arena);
    return ok;
}

bool my_server_log_status(const MyServer *server, MyConnection *connection, Arena *arena,
                          MyRows *out, Error *err)
{
    bool is_renamed =
        server->flavor == MY_FLAVOR_MYSQL && server->version >= MYSQL_VERSION_WITH_LOG_STATUS;

    if (my_query(connection, arena, 0, out, err, "SHOW %s STATUS",
                 is_renamed ? "BINARY LOG" : "MASTER"))
        return out->width >= LOG_STATUS_WIDTH_MIN ||
               error_set(err, ERROR_FATAL, "the server's status of its binlog lacks columns");
    if (my_is_denied(connection))
        error_hint(err, "as an administrator, run: GRANT %s ON *.* TO %s;",
                   my_server_monitor_privilege(server), server->account);
    return error_wrap(err, "cannot read the binlog's position");
}

const char *my_server_monitor_privilege(const MyServer *server)
{
    return server->flavor == MY_FLAVOR_MARIADB ? "BINLOG MONITOR" : "REPLICATION CLIENT";
}

/* It is 0 outside a transaction. */
static bool read_timestamp(MyConnection *connection, Arena *arena, const char **out, Error *err)
{
    if (!read_value(connection, "tidb_current_ts", arena, out, err))
        return false;
    return !text_equal(*out, "0") || (my_execute(connection, err, "BEGIN") &&
                                      read_value(connection, "tidb_current_ts", arena, out, err) &&
                                      my_execute(connection, err, "COMMIT"));
}

static bool read_offset(const MyServer *server, MyConnection *connection, Arena *arena,
                        const char **out, Error *err)
{
    MyRows status;

    *out = UNLOGGED_POSITION;
    if (!server->has_log)
        return true;
    if (!my_server_log_status(server, connection, arena, &status, err))
        return false;
    if (status.count == 0)
        return error_set(err, ERROR_RETRY, "the server has closed its binlog");
    *out = arena_printf(arena, "%s:%s", my_cell_text(&status, 0, 0), my_cell_text(&status, 0, 1));
    return true;
}

static bool read_now(const MyServer *server, MyConnection *connection, Arena *arena,
                     const char **out, Error *err)
{
    *out = "";
    switch (server->counting) {
    case MY_POSITION_GTIDS:
        return read_value(connection, "global.gtid_executed", arena, out, err);
    case MY_POSITION_DOMAINS:
        return read_value(connection, "global.gtid_binlog_pos", arena, out, err);
    case MY_POSITION_OFFSET:
        return read_offset(server, connection, arena, out, err);
    case MY_POSITION_TIMESTAMP:
        return read_timestamp(connection, arena, out, err);
    case MY_POSITION_NONE:
        break;
    }
    return true;
}

bool my_server_parse_position(const char *text, MyPosition *out, Error *err)
{
    return my_position_parse(out, text) ||
           error_set(err, ERROR_FATAL, "the server gives a position that walberg cannot read: %s",
                     text);
}

bool my_server_now(const MyServer *server, MyConnection *connection, MyPosition *out, Error *err)
{
    Arena arena = {0};
    const char *text;
    bool ok = read_now(server, connection, &arena, &text, err) &&
              my_server_parse_position(text, out, err);

    arena_free(&arena);
    return ok;
}
