/* What a server and our account need, for its binlog to have every change and for us to read it. */
#include "base/log.h"
#include "base/text.h"
#include "source/mysql/catalog.h"
#include "source/mysql/protocol.h"
#include "source/mysql/server.h"

enum {
    PROBE_TIMEOUT_MS = 60000,
    SECONDS_PER_DAY = 86400,
    RETENTION_S_MIN = SECONDS_PER_DAY,
};

/* A server that lacks one of these variables cannot have it wrong. */
static const struct {
    const char *name;
    const char *value;
} needs[] = {
    {"binlog_format", "ROW"},
    {"binlog_row_image", "FULL"},
    {"binlog_row_metadata", "FULL"},
    {"binlog_row_value_options", ""},
};

typedef struct {
    const MyServer *server;
    Arena arena;
    MyRows variables;
    bool may_monitor;

    Buffer faults;
    Buffer statements; /* the cures, by their kind */
    Buffer options;
    Buffer advice;
    bool needs_restart;
} Review;

static bool is_mariadb(const Review *review)
{
    return review->server->flavor == MY_FLAVOR_MARIADB;
}

static Buffer *next_item(Buffer *list, const char *separator)
{
    if (list->size > 0)
        buffer_append_text(list, separator);
    return list;
}

/* NULL if there is none of that name. */
static const char *variable(const Review *review, const char *name)
{
    for (size_t i = 0; i < review->variables.count; i++)
        if (text_equal(my_cell(&review->variables, i, 0), name))
            return my_cell_text(&review->variables, i, 1);
    return NULL;
}

static bool read_variables(Review *review, Error *err)
{
    return my_query(review->server->control, &review->arena, 2, &review->variables, err,
                    "SHOW GLOBAL VARIABLES WHERE Variable_name LIKE 'binlog%%' OR Variable_name IN"
                    " ('log_replica_updates', 'log_slave_updates', 'expire_logs_days',"
                    " 'wsrep_on')");
}

static void review_settings(Review *review)
{
    if (!review->server->has_log) {
        buffer_printf(next_item(&review->faults, "; "), "log_bin is OFF");
        buffer_printf(next_item(&review->options, ", "), "log_bin%s",
                      is_mariadb(review) ? "" : " in place of skip-log-bin");
        review->needs_restart = true;
    }
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        const char *name = needs[i].name;
        const char *value = variable(review, name);

        if (value == NULL || text_equal(value, needs[i].value))
            continue;
        buffer_printf(next_item(&review->faults, "; "), "%s is %s", name, value);
        buffer_printf(next_item(&review->statements, " "), "SET %s %s = '%s';",
                      is_mariadb(review) ? "GLOBAL" : "PERSIST", name, needs[i].value);
        if (is_mariadb(review))
            buffer_printf(next_item(&review->options, ", "), "%s=%s", name, needs[i].value);
    }
}

/* Asks for a file that no server has. Only trying shows what roles and proxies add up to. */
static bool probe_dump(const MyServer *server, bool *may_dump, Error *err)
{
    /* From offset 4, with no waiting at the end, and as no replica. */
    static const char request[] = "\4\0\0\0\1\0\0\0\0\0walberg-checks-its-grant";
    MyConnection *connection;
    Slice packet;

    if (!my_server_connect(server, server->options->cancel, &connection, err))
        return false;
    bool ok = my_send_command(connection, MY_COMMAND_DUMP, slice_make(request, sizeof request - 1),
                              err) &&
              my_read_packet(connection, PROBE_TIMEOUT_MS, NULL, &packet, err);

    *may_dump = !my_is_denied(connection);
    ok = ok || !*may_dump || my_error_code(connection) == MY_ER_UNREADABLE_LOG;
    my_close(connection);
    return ok;
}

static bool review_grants(Review *review, MyRows *status, Error *err)
{
    const MyServer *server = review->server;
    bool may_dump;

    review->may_monitor =
        my_server_log_status(server, server->control, &review->arena, status, err);
    if ((!review->may_monitor && !my_is_denied(server->control)) ||
        !probe_dump(server, &may_dump, err))
        return false;
    if (may_dump && review->may_monitor)
        return true;
    const char *missing =
        arena_printf(&review->arena, "%s%s%s", may_dump ? "" : "REPLICATION SLAVE",
                     may_dump || review->may_monitor ? "" : ", ",
                     review->may_monitor ? "" : my_server_monitor_privilege(server));

    buffer_printf(next_item(&review->faults, "; "), "%s lacks %s", server->account, missing);
    buffer_printf(next_item(&review->statements, " "), "GRANT %s ON *.* TO %s;", missing,
                  server->account);
    return true;
}

/* MariaDB shows a replica that is stopped only to those with a further privilege. */
static bool read_is_replica(Review *review, bool *is_replica, Error *err)
{
    MyConnection *control = review->server->control;
    MyRows rows = {0};

    if (!my_query(control, &review->arena, 0, &rows, err, "SHOW %s STATUS",
                  is_mariadb(review) ? "ALL SLAVES" : "REPLICA") &&
        !(my_is_denied(control) &&
          my_query(control, &review->arena, 0, &rows, err,
                   "SHOW GLOBAL STATUS WHERE Variable_name = 'Slaves_running' AND Value <> '0'")))
        return false;
    *is_replica = rows.count > 0 || text_equal(variable(review, "wsrep_on"), "ON");
    return true;
}

static bool review_replica(Review *review, Error *err)
{
    const char *name = variable(review, "log_replica_updates") != NULL ? "log_replica_updates"
                                                                       : "log_slave_updates";
    bool is_replica;

    if (text_equal(variable(review, name), "ON"))
        return true;
    if (!read_is_replica(review, &is_replica, err))
        return false;
    if (is_replica) {
        buffer_printf(next_item(&review->faults, "; "), "it is a replica, and %s is OFF", name);
        buffer_printf(next_item(&review->options, ", "), "%s=ON", name);
        review->needs_restart = true;
    }
    return true;
}

/* Tables may be made later, so this goes by what the pattern could ever match. */
static bool could_match(const char *pattern, const char *prefix)
{
    return strncmp(pattern, prefix, MIN_OF(strcspn(pattern, "*"), strlen(prefix))) == 0;
}

static bool is_hidden(Review *review, const char *pattern, const char *logged, const char *ignored)
{
    const Selection *selection = review->server->options->selection;
    bool lists_logged = logged[0] != '\0'; /* then the other list counts for nothing */
    char *rest = arena_text(&review->arena, lists_logged ? logged : ignored);

    for (const char *space; (space = strsep(&rest, ",")) != NULL;) {
        const char *prefix = arena_printf(&review->arena, "%s.", space);

        if (lists_logged && text_starts_with(pattern, prefix))
            return false;
        if (!lists_logged && could_match(pattern, prefix) &&
            !my_catalog_is_system(review->server, space) &&
            !selection_excludes(selection, arena_printf(&review->arena, "%s*", prefix)))
            return true;
    }
    return lists_logged;
}

static void review_filters(Review *review, const char *logged, const char *ignored)
{
    const MyServer *server = review->server;
    const char *name = logged[0] != '\0' ? "binlog_do_db" : "binlog_ignore_db";
    const char *list = logged[0] != '\0' ? logged : ignored;
    const char *database = server->address.database;
    const char *all = database != NULL ? arena_printf(&review->arena, "%s.*", database) : "*.*";
    TextList patterns = server->options->selection->include;

    if (list[0] == '\0')
        return;
    if (patterns.count == 0)
        patterns = (TextList){&all, 1};
    for (size_t i = 0; i < patterns.count; i++) {
        if (!is_hidden(review, patterns.items[i], logged, ignored))
            continue;
        buffer_printf(next_item(&review->faults, "; "), "%s=%s keeps tables of %s out of it", name,
                      list, patterns.items[i]);
        buffer_printf(&review->advice,
                      "take %s out of the server's option file and restart it, or choose only "
                      "logged databases with --tables and --exclude-tables",
                      name);
        return;
    }
    if (!server->options->is_reconnect)
        log_warn("the server has %s, so it does not log a TRUNCATE or other DDL that is run while "
                 "a database that it leaves out is the session's default",
                 name);
}

static void warn_of_retention(const Review *review)
{
    const char *seconds = variable(review, "binlog_expire_logs_seconds");
    const char *days = variable(review, "expire_logs_days");
    double kept_s = seconds != NULL ? strtod(seconds, NULL) : 0;
    Error warning;

    if (kept_s <= 0 && days != NULL)
        kept_s = strtod(days, NULL) * SECONDS_PER_DAY;
    if (kept_s <= 0 || kept_s >= RETENTION_S_MIN ||
        text_equal(variable(review, "binlog_expire_logs_auto_purge"), "OFF"))
        return;
    error_set(&warning, ERROR_FATAL,
              "the server keeps its binlog for only %.0f s, so a longer stop of walberg is a gap",
              kept_s);
    error_hint(&warning, "to keep it for a week, run: SET %s binlog_expire_logs_seconds = %d;",
               is_mariadb(review) ? "GLOBAL" : "PERSIST", 7 * SECONDS_PER_DAY);
    log_error(LOG_WARN, &warning);
}

static bool conclude(Review *review, Error *err)
{
    Buffer cure = {0};

    if (review->faults.size == 0) {
        if (!review->server->options->is_reconnect)
            warn_of_retention(review);
        return true;
    }
    if (review->statements.size > 0)
        buffer_printf(&cure, "as an administrator, run: %s", buffer_text(&review->statements));
    if (strstr(buffer_text(&review->statements), "SET ") != NULL)
        buffer_printf(&cure,
                      " then have the applications reconnect, as sessions keep old settings");
    if (review->options.size > 0)
        buffer_printf(next_item(&cure, "; "), "put %s in the server's option file%s",
                      buffer_text(&review->options),
                      review->needs_restart ? ", and restart it" : " too");
    if (review->advice.size > 0)
        buffer_append_text(next_item(&cure, "; "), buffer_text(&review->advice));
    error_set(err, ERROR_USAGE, "cannot follow the server's binlog: %s",
              buffer_text(&review->faults));
    error_hint(err, "%s", buffer_text(&cure));
    buffer_free(&cure);
    return false;
}

static bool review_all(Review *review, Error *err)
{
    MyRows status;

    if (!read_variables(review, err))
        return false;
    review_settings(review);
    if (!review_grants(review, &status, err) || !review_replica(review, err))
        return false;
    if (review->may_monitor && status.count > 0)
        review_filters(review, my_cell_text(&status, 0, 2), my_cell_text(&status, 0, 3));
    return conclude(review, err);
}

bool my_server_check_log(const MyServer *server, Error *err)
{
    Review review = {.server = server};

    if (server->flavor == MY_FLAVOR_TIDB) {
        error_set(err, ERROR_USAGE, "the source is TiDB, which has no binlog to follow");
        return error_hint(err, "run with --copy only, start a TiCDC changefeed at the timestamp "
                               "that it prints, and go on with --source kafka://");
    }
    bool ok = review_all(&review, err);

    buffer_free(&review.faults);
    buffer_free(&review.statements);
    buffer_free(&review.options);
    buffer_free(&review.advice);
    arena_free(&review.arena);
    return ok;
}
