#include "source/mysql/copy/lock.h"

#include <inttypes.h>

#include "base/thread.h"
#include "source/mysql/copy/activity.h"
#include "source/mysql/copy/errors.h"
#include "source/mysql/quote.h"

enum {
    WAIT_MAX_MS = 400,
};

/* Both are the least that MySQL takes. */
#define SELF_LIMITS_SQL "set session lock_wait_timeout = 1, wait_timeout = 1"

typedef struct {
    MyConnection *helper;
    uint64_t holder_id;
    Flag is_answered;
    bool has_struck;
    bool has_failed;
    Error failure;
} Deadline;

bool my_kill(MyConnection *connection, uint64_t id, Error *err)
{
    return my_execute(connection, err, "kill %" PRIu64, id) ||
           my_error_code(connection) == MY_ER_UNKNOWN_THREAD;
}

static void *keep_deadline(void *argument)
{
    Deadline *deadline = argument;

    deadline->has_struck = !flag_wait(&deadline->is_answered, WAIT_MAX_MS);
    if (deadline->has_struck)
        deadline->has_failed = !my_kill(deadline->helper, deadline->holder_id, &deadline->failure);
    return NULL;
}

static bool ask(const MyLockRequest *request, MyConnection *holder, Error *err)
{
    Arena arena = {0};

    if (request->server->flavor == MY_FLAVOR_MARIADB)
        return my_execute(holder, err, "backup stage start") &&
               my_execute(holder, err, "backup stage block_commit");
    if (request->table == NULL)
        return my_execute(holder, err, "flush no_write_to_binlog tables with read lock");
    bool ok =
        my_execute(holder, err, "lock tables %s read", my_quote_table(&arena, *request->table));

    arena_free(&arena);
    return ok;
}

static bool explain(const MyConnection *holder, const Deadline *deadline, Error *err)
{
    if (deadline->has_failed)
        *err = deadline->failure;
    else if (deadline->has_struck)
        error_set(err, ERROR_CONFLICT, "the server did not give a lock within %d ms", WAIT_MAX_MS);
    else if (my_is_denied(holder))
        err->kind = ERROR_USAGE;
    else if (err->kind != ERROR_CANCELLED)
        err->kind = ERROR_CONFLICT;
    return false;
}

static bool ask_in_time(const MyLockRequest *request, MyConnection *holder, Error *err)
{
    Deadline deadline = {.helper = request->helper, .holder_id = my_connection_id(holder)};

    if (!my_execute(holder, err, SELF_LIMITS_SQL) || !flag_init(&deadline.is_answered, err))
        return false;
    Thread keeper = thread_start("lock-deadline", keep_deadline, &deadline);
    bool ok = ask(request, holder, err);

    flag_raise(&deadline.is_answered);
    thread_join(keeper);
    flag_destroy(&deadline.is_answered);
    return (ok && !deadline.has_struck) || explain(holder, &deadline, err);
}

bool my_lock_take(const MyLockRequest *request, MyConnection **holder, Error *err)
{
    bool flushes = request->server->flavor == MY_FLAVOR_MYSQL && request->table == NULL;

    if (!my_server_connect(request->server, request->cancel, holder, err))
        return false;
    if ((!flushes || my_activity_check(request->helper, request->activity_ms, err)) &&
        ask_in_time(request, *holder, err))
        return true;
    my_close(*holder);
    return false;
}

bool my_lock_release(const MyServer *server, MyConnection *holder, Error *err)
{
    bool ok =
        my_execute(holder, err, "%s",
                   server->flavor == MY_FLAVOR_MARIADB ? "backup stage end" : "unlock tables");

    my_close(holder);
    if (!ok && err->kind != ERROR_CANCELLED)
        error_set(err, ERROR_CONFLICT, "the server took a lock back before we were done");
    return ok;
}
