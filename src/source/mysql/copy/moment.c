/* Each way of trying fails with ERROR_CONFLICT if it may work another time, and with ERROR_USAGE
 * if we lack its grant. */
#include "source/mysql/copy/moment.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "source/mysql/copy/grants.h"
#include "source/mysql/copy/lock.h"

enum {
    LULL_WAIT_MS = 100,
    LAST_LULL_WAIT_MS = 2000, /* with one view, when there is no other way */
    LULL_PAUSE_MS = 2,
    LOCK_TRIES = 4,
    LOCK_PAUSE_MS = 500,
    LOCK_PAUSE_MAX_MS = 2000,
    LOCK_HOLD_MS = 200, /* after that we do without the views that are left */
    ACTIVITY_MS = 25,   /* doubles with each try */
    OFFSET_READINGS_MAX = 20,
    OFFSET_AGREEMENTS = 3,
};

static bool is_mariadb(const MyMoment *moment)
{
    return moment->server->flavor == MY_FLAVOR_MARIADB;
}

static bool begin(MyConnection *view, Error *err)
{
    return my_execute(view, err, "start transaction with consistent snapshot, read only");
}

static bool disturbed(Error *err)
{
    return error_set(err, ERROR_CONFLICT, "the server never stops committing");
}

static bool read_status(MyConnection *connection, const char *name, Arena *arena, const char **out,
                        Error *err)
{
    MyRows row;

    if (!my_query_row(connection, arena, 2, &row, err, "show global status like '%s'", name))
        return false;
    *out = my_cell_text(&row, 0, 1);
    return true;
}

/* MariaDB knows where a snapshot is. But it passes that through a variable which each SHOW STATUS
 * of any connection writes, so an answer counts only once it has come several times in a row. */
static bool read_offset(MyConnection *view, Arena *arena, const char **out, Error *err)
{
    int agreements = 0;

    *out = NULL;
    for (int i = 0; i < OFFSET_READINGS_MAX; i++) {
        MyRows rows;

        if (!my_query(view, arena, 2, &rows, err, "show status like 'Binlog\\_snapshot\\_%%'"))
            return false;
        if (rows.count != 2)
            return error_set(err, ERROR_FATAL, "the server does not say where a snapshot is");
        const char *offset =
            arena_printf(arena, "%s:%s", my_cell_text(&rows, 0, 1), my_cell_text(&rows, 1, 1));

        agreements = text_equal(*out, offset) ? agreements + 1 : 1;
        *out = offset;
        if (agreements == OFFSET_AGREEMENTS)
            return true;
    }
    return disturbed(err);
}

/* A transaction of MySQL's owns its GTID, or counts as anonymous, from before it is in the log
 * until after it is visible. MariaDB's snapshots are in step with the log, but for XA COMMIT. */
static bool check_no_commit_is_under_way(const MyMoment *moment, Arena *arena, Error *err)
{
    MyConnection *helper = moment->helper;
    const char *anonymous;
    MyRows rows;

    if (is_mariadb(moment))
        return my_query(helper, arena, 0, &rows, err, "xa recover") &&
               (rows.count == 0 || error_set(err, ERROR_CONFLICT, "an XA transaction is prepared"));
    if (!my_query_row(helper, arena, 1, &rows, err, "select @@global.gtid_owned"))
        return false;
    if (*my_cell_text(&rows, 0, 0) != '\0')
        return disturbed(err);
    return moment->server->counting == MY_POSITION_GTIDS ||
           (read_status(helper, "Ongoing_anonymous_transaction_count", arena, &anonymous, err) &&
            (text_equal(anonymous, "0") || disturbed(err)));
}

/* Text that differs once such a commit has come and gone. */
static bool read_progress(MyMoment *moment, Arena *arena, const char **out, Error *err)
{
    if (is_mariadb(moment))
        return read_status(moment->helper, "Com_xa_commit", arena, out, err);
    if (!my_server_now(moment->server, moment->helper, &moment->position, err))
        return false;
    char *text = my_position_text(&moment->position);

    *out = arena_text(arena, text);
    free(text);
    return true;
}

static bool locate_views(MyMoment *moment, size_t count, Arena *arena, Error *err)
{
    const char *first;
    const char *other;

    if (!is_mariadb(moment) || !moment->server->has_log)
        return true;
    if (!read_offset(moment->views[0], arena, &first, err))
        return false;
    for (size_t i = 1; i < count; i++) {
        if (!read_offset(moment->views[i], arena, &other, err))
            return false;
        if (!text_equal(first, other))
            return disturbed(err);
    }
    return my_server_parse_position(first, &moment->position, err);
}

/* A commit that a view could have seen, or missed, is under way at one of the checks or shows in
 * the progress. */
static bool try_lull(MyMoment *moment, size_t count, Arena *arena, Error *err)
{
    const char *before;
    const char *after;

    if (!read_progress(moment, arena, &before, err) ||
        !check_no_commit_is_under_way(moment, arena, err))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!begin(moment->views[i], err))
            return false;
    if (!check_no_commit_is_under_way(moment, arena, err) ||
        !read_progress(moment, arena, &after, err))
        return false;
    return text_equal(before, after) ? locate_views(moment, count, arena, err) : disturbed(err);
}

static bool wait_for_lull(MyMoment *moment, size_t count, int64_t wait_ms, Error *err)
{
    int64_t end_ms = clock_monotonic_ms() + wait_ms;
    Arena arena = {0};
    bool ok;

    while (!(ok = try_lull(moment, count, &arena, err)) && err->kind == ERROR_CONFLICT &&
           clock_monotonic_ms() < end_ms) {
        arena_reset(&arena);
        clock_sleep_ms(LULL_PAUSE_MS);
    }
    arena_free(&arena);
    if (ok) {
        moment->count = count;
        log_debug("began %zu views with no lock", count);
    }
    return ok;
}

static bool begin_under_lock(MyMoment *moment, size_t *count, Error *err)
{
    int64_t end_ms = clock_monotonic_ms() + LOCK_HOLD_MS;

    for (*count = 0; *count < moment->count && (*count == 0 || clock_monotonic_ms() < end_ms);
         ++*count)
        if (!begin(moment->views[*count], err))
            return false;
    return (is_mariadb(moment) && moment->server->has_log) ||
           my_server_now(moment->server, moment->helper, &moment->position, err);
}

static bool try_lock(MyMoment *moment, const MyName *table, unsigned failures, Error *err)
{
    MyLockRequest request = {moment->server, moment->helper, moment->cancel, table,
                             ACTIVITY_MS << failures};
    MyConnection *holder;
    Arena arena = {0};
    size_t count;

    if (!my_lock_take(&request, &holder, err))
        return false;
    if (!begin_under_lock(moment, &count, err)) {
        my_close(holder);
        return false;
    }
    bool ok =
        my_lock_release(moment->server, holder, err) && locate_views(moment, count, &arena, err);

    arena_free(&arena);
    if (ok) {
        moment->count = count;
        log_debug("began %zu views under a lock on %s", count, table != NULL ? "one table" : "all");
    }
    return ok;
}

static bool may_go_on(const Error *err)
{
    return err->kind == ERROR_CONFLICT || err->kind == ERROR_USAGE;
}

/* A lull cannot be told where commits bypass the log, as on a replica that does not log them. */
static bool log_shows_all(const MyMoment *moment, bool *out, Error *err)
{
    const MyServer *server = moment->server;
    const char *appliers = NULL;
    Arena arena = {0};
    MyRows row;

    *out = server->has_log;
    if (!*out || server->counting == MY_POSITION_GTIDS)
        return true;
    bool ok =
        my_query_row(moment->helper, &arena, 1, &row, err, "select @@log_slave_updates + 0") &&
        (!is_mariadb(moment) ||
         read_status(moment->helper, "Slaves_running", &arena, &appliers, err));

    *out = ok && (text_equal(my_cell(&row, 0, 0), "1") || text_equal(appliers, "0"));
    arena_free(&arena);
    return ok;
}

static bool try_lock_on_all(MyMoment *moment, unsigned failures, Error *err)
{
    return my_grants_check_lock(moment->server, moment->helper, err) &&
           try_lock(moment, NULL, failures, err);
}

/* A lock on one table does not keep its writers waiting while we wait for it. So it comes only once
 * none is at work, and is worth another try even if the other lock is denied. */
static bool try_each_way(MyMoment *moment, bool has_lulls, unsigned failures, Error *err)
{
    if (has_lulls && wait_for_lull(moment, moment->count, LULL_WAIT_MS, err))
        return true;
    if (has_lulls && !may_go_on(err))
        return false;
    if (moment->only == NULL || is_mariadb(moment))
        return try_lock_on_all(moment, failures, err);
    if (try_lock(moment, moment->only, failures, err))
        return true;
    bool is_in_use = err->kind == ERROR_CONFLICT;

    if (may_go_on(err) && try_lock_on_all(moment, failures, err))
        return true;
    if (is_in_use && err->kind == ERROR_USAGE) {
        err->kind = ERROR_CONFLICT;
        error_wrap(err, "its table is always being written");
    }
    return false;
}

static bool begin_all(MyMoment *moment, Error *err)
{
    bool has_lulls;

    if (!log_shows_all(moment, &has_lulls, err))
        return false;
    for (unsigned failures = 0; !try_each_way(moment, has_lulls, failures, err); failures++) {
        int64_t pause_ms = random_backoff_ms(failures, LOCK_PAUSE_MS, LOCK_PAUSE_MAX_MS);

        if (err->kind != ERROR_CONFLICT || failures + 1 == LOCK_TRIES)
            return false;
        log_debug("no lock yet: %s", err->message);
        if (moment->cancel == NULL)
            clock_sleep_ms(pause_ms);
        else if (flag_wait(moment->cancel, pause_ms))
            return error_set(err, ERROR_CANCELLED, "cancelled");
    }
    return true;
}

/* With no log there is no place in it to find. */
static bool begin_one(MyMoment *moment, Error *err)
{
    if (moment->server->has_log)
        return wait_for_lull(moment, 1, LAST_LULL_WAIT_MS, err);
    moment->count = 1;
    return begin(moment->views[0], err) &&
           my_server_now(moment->server, moment->helper, &moment->position, err);
}

/* `err` says why we got no lock. */
static bool do_with_one(MyMoment *moment, Error *err)
{
    Error obstacle = *err;
    size_t wanted = moment->count;

    if (begin_one(moment, err)) {
        error_wrap(&obstacle, "reading with one connection and not %zu", wanted);
        log_error(wanted > 1 ? LOG_INFO : LOG_DEBUG, &obstacle);
        return true;
    }
    if (err->kind != ERROR_CONFLICT)
        return false;
    error_wrap(&obstacle, "%s, so it takes a lock for a moment, which cannot be had", err->message);
    *err = obstacle;
    if (err->hint[0] == '\0')
        error_hint(err, "%s, or read from a replica",
                   err->kind == ERROR_CONFLICT ? "let that end" : "pause the writes for a moment");
    err->kind = ERROR_RETRY;
    return false;
}

/* The server reads its file up to there, so this waits until no lock is held. */
static bool count_by_domains(MyMoment *moment, Error *err)
{
    Arena arena = {0};
    MyRows row;
    bool ok = my_query_row(moment->helper, &arena, 1, &row, err,
                           "select binlog_gtid_pos(%s, %" PRIu64 ")",
                           my_quote_text(&arena, moment->position.file), moment->position.offset) &&
              (my_cell(&row, 0, 0) != NULL ||
               error_set(err, ERROR_RETRY, "the server has no GTIDs for a place in its binlog")) &&
              my_server_parse_position(my_cell(&row, 0, 0), &moment->position, err);

    arena_free(&arena);
    return ok;
}

bool my_moment_take(MyMoment *moment, Error *err)
{
    const MyServer *server = moment->server;

    if (!server->has_log && moment->count == 1)
        return begin_one(moment, err);
    return (begin_all(moment, err) || (may_go_on(err) && do_with_one(moment, err))) &&
           (!server->has_log || server->counting != MY_POSITION_DOMAINS ||
            count_by_domains(moment, err));
}
