/* A view shows the rows as they were, but the tables as they are. So a scan takes its table's
 * metadata lock, and then makes sure that DDL has not come between. */
#include "source/mysql/copy/views.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "source/mysql/catalog.h"
#include "source/mysql/copy/errors.h"
#include "source/mysql/copy/fingerprint.h"
#include "source/mysql/copy/grants.h"
#include "source/mysql/copy/holds.h"
#include "source/mysql/copy/moment.h"

typedef struct {
    const MyRanges *locked;  /* the last table whose lock it still holds, or NULL */
    const MyRanges *checked; /* the last that it has found unchanged, or NULL */
} View;

struct MyViews {
    const MyServer *server;
    const Flag *cancel;
    MyPosition position;
    MyConnection **connections; /* NULL for one that is lost */
    View *views;
    size_t count;
    bool can_unlock; /* short of ending the transaction */
    MyHolds *holds;

    Mutex mutex;          /* over the helper */
    MyConnection *helper; /* in a view MySQL's catalog is as old as the rows */
};

static bool is_tidb(const MyServer *server)
{
    return server->flavor == MY_FLAVOR_TIDB;
}

/* Without it, MariaDB gives a snapshot the position of a group of commits that it sees in part. */
static bool check_scheduling(MyConnection *connection, Error *err)
{
    Arena arena = {0};
    MyRows rows;
    bool ok = my_query(connection, &arena, 2, &rows, err,
                       "show global variables like 'binlog_optimize_thread_scheduling'");

    if (ok && rows.count > 0 && text_equal(my_cell(&rows, 0, 1), "OFF")) {
        error_set(err, ERROR_USAGE,
                  "binlog_optimize_thread_scheduling is OFF, so a copy would miss rows");
        ok = error_hint(err, "take that setting out of the server's configuration, and restart it");
    }
    arena_free(&arena);
    return ok;
}

bool my_views_check(const MyServer *server, MyConnection *connection, Error *err)
{
    if (server->flavor == MY_FLAVOR_MARIADB && server->has_log &&
        !check_scheduling(connection, err))
        return false;
    if (server->flavor == MY_FLAVOR_MARIADB && !server->options->wants_stream &&
        !my_grants_check_process(server, connection, err))
        return error_wrap(err, "to tell that no table is swapped while it is read");
    if (server->flavor != MY_FLAVOR_MYSQL || !server->has_log || server->options->is_reconnect ||
        my_grants_check_lock(server, connection, err))
        return true;
    if (err->kind != ERROR_USAGE)
        return false;
    error_wrap(err, "tables can be copied together only in a moment when nothing commits");
    log_error(LOG_WARN, err);
    return true;
}

/* Makes sense of the connection's last error. */
static bool explain(const MyViews *views, const MyConnection *connection, Error *err)
{
    switch (my_error_code(connection)) {
    case MY_ER_UNKNOWN_DATABASE:
    case MY_ER_UNKNOWN_TABLE:
    case MY_ER_UNKNOWN_COLUMN:
    case MY_ER_UNKNOWN_INDEX:
    case MY_ER_TABLE_DEF_CHANGED:
        err->kind = ERROR_CONFLICT;
        return error_wrap(err, "it was altered after the snapshot was taken");
    case MY_ER_TIDB_SNAPSHOT_TOO_OLD:
    case MY_ER_TIDB_GC_TOO_EARLY:
        err->kind = ERROR_FATAL;
        error_wrap(err, "TiDB no longer has the rows of the timestamp %" PRIu64,
                   views->position.offset);
        return error_hint(err, "give it longer than the copy takes, as in SET GLOBAL "
                               "tidb_gc_life_time = '24h', and copy again");
    default:
        return false;
    }
}

/* Where the server takes no more connections we go on with fewer, and leave room for the lock and
 * the watch. A bound may be a date that is invalid. */
static bool connect_views(MyViews *views, size_t count, const Flag *cancel, Error *err)
{
    while (views->count < count) {
        MyConnection *connection;

        if (!my_server_connect(views->server, cancel, &connection, err))
            break;
        views->connections[views->count++] = connection;
        if (!my_execute(connection, err, "set session sql_mode = 'ALLOW_INVALID_DATES'"))
            return false;
    }
    if (views->count == count)
        return true;
    if (views->count < 2 || err->kind == ERROR_CANCELLED)
        return false;
    my_close(views->connections[--views->count]);
    error_wrap(err, "reading with %zu connections and not %zu", views->count, count);
    log_error(LOG_INFO, err);
    return true;
}

/* At the time that the server was opened, so that all snapshots of a session agree. */
static bool begin_on_tidb(MyViews *views, Error *err)
{
    my_position_assign(&views->position, &views->server->reached);
    for (size_t i = 0; i < views->count; i++)
        if (!my_execute(views->connections[i], err, "set session tidb_snapshot = '%" PRIu64 "'",
                        views->position.offset))
            return explain(views, views->connections[i], err);
    return true;
}

/* MariaDB keeps metadata locks past a rollback to a savepoint if the session could write to the
 * log, and changing that takes BINLOG ADMIN. */
static bool prepare_view(MyViews *views, MyConnection *connection, Error *err)
{
    if (!my_execute(connection, err, "set session transaction isolation level repeatable read"))
        return false;
    if (views->server->flavor != MY_FLAVOR_MARIADB || !views->server->has_log ||
        my_execute(connection, err, "set session sql_log_bin = 0"))
        return true;
    views->can_unlock = false;
    return my_is_denied(connection);
}

static bool begin_transactions(MyViews *views, const MyName *only, const Flag *cancel, Error *err)
{
    views->can_unlock = true;
    for (size_t i = 0; i < views->count; i++)
        if (!prepare_view(views, views->connections[i], err))
            return false;
    MyMoment moment = {
        views->server, views->helper, views->connections, views->count, only, cancel, {0}};
    bool ok = my_moment_take(&moment, err);

    views->position = moment.position;
    while (views->count > moment.count)
        my_close(views->connections[--views->count]);
    for (size_t i = 0; ok && views->can_unlock && i < views->count; i++)
        ok = my_execute(views->connections[i], err, "savepoint unlocked");
    views->holds = my_holds_create(views->server, views->connections, views->count, cancel);
    return ok;
}

bool my_views_open(const MyServer *server, size_t count, const MyName *only, const Flag *cancel,
                   MyViews **out, Error *err)
{
    MyViews *views = NEW(MyViews);

    CHECK(count > 0);
    views->server = server;
    views->cancel = cancel;
    views->connections = NEW_ARRAY(MyConnection *, count);
    views->views = NEW_ARRAY(View, count);
    mutex_init(&views->mutex);
    bool ok = is_tidb(server)
                  ? connect_views(views, count, cancel, err) && begin_on_tidb(views, err)
                  : my_server_connect(server, cancel, &views->helper, err) &&
                        connect_views(views, count, cancel, err) &&
                        begin_transactions(views, only, cancel, err);

    if (!ok) {
        my_views_close(views);
        return false;
    }
    *out = views;
    return true;
}

void my_views_close(MyViews *views)
{
    if (views == NULL)
        return;
    for (size_t i = 0; i < views->count; i++)
        my_close(views->connections[i]);
    my_close(views->helper);
    my_holds_free(views->holds);
    my_position_free(&views->position);
    mutex_destroy(&views->mutex);
    free(views->connections);
    free(views->views);
    free(views);
}

size_t my_views_count(const MyViews *views)
{
    return views->count;
}

const MyPosition *my_views_position(const MyViews *views)
{
    return &views->position;
}

/* It is idle for as long as one table is read, which a proxy may not put up with. */
static bool wake_helper(MyViews *views, Error *err)
{
    if (views->helper != NULL && my_execute(views->helper, err, "do 0"))
        return true;
    my_close(views->helper);
    return my_server_connect(views->server, views->cancel, &views->helper, err);
}

bool my_views_now(MyViews *views, MyPosition *out, Error *err)
{
    mutex_lock(&views->mutex);
    bool ok = wake_helper(views, err) && my_server_now(views->server, views->helper, out, err);

    mutex_unlock(&views->mutex);
    return ok;
}

MyConnection *my_views_connection(MyViews *views, size_t view)
{
    return views->connections[view];
}

static bool compare_table(const MyServer *server, MyConnection *connection, const MyRanges *ranges,
                          Arena *arena, Error *err)
{
    const MyDefinition *definition = my_ranges_definition(ranges);
    const char *fingerprint = NULL;
    MyDefinition found;

    if (!my_catalog_read_table(server, connection, definition->table, arena, &found, err))
        return err->kind == ERROR_NOT_FOUND &&
               error_set(err, ERROR_CONFLICT, "it was dropped after the snapshot was taken");
    if (!my_definition_match(definition, &found, err))
        return error_wrap(err, "it was altered");
    if (my_ranges_fingerprint(ranges) != NULL &&
        !my_fingerprint_take(server, connection, definition->table, arena, &fingerprint, err))
        return false;
    return text_equal(fingerprint, my_ranges_fingerprint(ranges)) ||
           error_set(err, ERROR_CONFLICT,
                     "it was swapped, rewritten or truncated after the snapshot was taken");
}

static bool check_table(MyViews *views, size_t view, const MyRanges *ranges, Error *err)
{
    Arena arena = {0};

    mutex_lock(&views->mutex);
    bool ok = is_tidb(views->server)
                  ? compare_table(views->server, views->connections[view], ranges, &arena, err)
                  : wake_helper(views, err) &&
                        compare_table(views->server, views->helper, ranges, &arena, err);

    mutex_unlock(&views->mutex);
    arena_free(&arena);
    return ok;
}

static bool take_lock(MyViews *views, size_t view, const MyRanges *ranges, Error *err)
{
    const char *table = my_ranges_sql_name(ranges);

    if (!my_execute(views->connections[view], err, "select 1 from %s limit 0", table))
        return false;
    views->views[view].locked = ranges;
    if (views->holds != NULL)
        my_holds_add(views->holds, view, table);
    return true;
}

/* With no fingerprint a log will vouch for the scan. Then the table need only have been as we
 * expect at some time since the snapshot. */
static bool lock_table(MyViews *views, size_t index, const MyRanges *ranges, Error *err)
{
    View *view = &views->views[index];
    bool was_locked = view->locked == ranges;
    bool was_checked = view->checked == ranges;

    if (!was_locked && !take_lock(views, index, ranges, err))
        return false;
    if (was_checked && (was_locked || my_ranges_fingerprint(ranges) == NULL))
        return true;
    view->checked = NULL;
    if (!check_table(views, index, ranges, err) ||
        (!was_checked && !my_grants_check_table(views->server, views->connections[index],
                                                my_ranges_definition(ranges), err)))
        return false;
    view->checked = ranges;
    return true;
}

static bool unlock_table(MyViews *views, size_t view, Error *err)
{
    if (!views->can_unlock)
        return true;
    if (!my_execute(views->connections[view], err, "rollback to savepoint unlocked"))
        return false;
    views->views[view].locked = NULL;
    my_holds_clear(views->holds, view);
    return true;
}

/* Rows that could not be used may be those of a table that has been altered since its check. */
static void blame(MyViews *views, size_t view, const MyRanges *ranges, Error *err)
{
    const MyConnection *connection = views->connections[view];
    Error change;

    explain(views, connection, err);
    my_grants_explain(views->server, connection, my_ranges_definition(ranges)->table, err);
    if (err->kind != ERROR_CONFLICT && views->views[view].checked == ranges &&
        !check_table(views, view, ranges, &change) && change.kind == ERROR_CONFLICT)
        *err = change;
}

static bool ends_view(const Error *err)
{
    return err->kind == ERROR_RETRY || err->kind == ERROR_CANCELLED;
}

bool my_views_scan(MyViews *views, size_t view, MyRanges *ranges, size_t chunk, const MyScan *scan,
                   Error *err)
{
    MyConnection *connection = views->connections[view];
    Error loss;

    if (connection == NULL)
        return error_set(err, ERROR_RETRY, "the connection was lost");
    bool ok = lock_table(views, view, ranges, err) &&
              my_ranges_read(ranges, connection, chunk, scan, err);

    if (!ok && !ends_view(err))
        blame(views, view, ranges, err);
    if (ok || !ends_view(err)) {
        if (unlock_table(views, view, &loss))
            return ok;
        error_set(err, ends_view(&loss) ? loss.kind : ERROR_RETRY, "%s", loss.message);
    }
    my_close(connection); /* which lets go of the locks too */
    views->connections[view] = NULL;
    if (views->holds != NULL)
        my_holds_clear(views->holds, view);
    return false;
}

bool my_views_watch(MyViews *views, const char *reader, Error *err)
{
    return views->holds == NULL || my_holds_watch(views->holds, reader, err);
}
