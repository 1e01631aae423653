#include "source/mysql/copy/holds.h"

#include "base/log.h"
#include "base/thread.h"
#include "source/mysql/copy/errors.h"
#include "source/mysql/copy/lock.h"

#define UNION_SQL " union all "

typedef struct {
    uint64_t connection_id;
    Buffer reads;     /* of no rows from each table, each after UNION_SQL */
    uint64_t clears;  /* so far */
    uint64_t watched; /* `clears` when the watch last began */
} Hold;

struct MyHolds {
    const MyServer *server;
    const Flag *cancel;
    MyConnection *watcher;
    Mutex mutex; /* over the holds */
    Hold *holds;
    size_t count;
};

MyHolds *my_holds_create(const MyServer *server, MyConnection *const *views, size_t count,
                         const Flag *cancel)
{
    MyHolds *holds = NEW(MyHolds);

    *holds = (MyHolds){
        .server = server, .cancel = cancel, .holds = NEW_ARRAY(Hold, count), .count = count};
    mutex_init(&holds->mutex);
    for (size_t i = 0; i < count; i++)
        holds->holds[i].connection_id = my_connection_id(views[i]);
    return holds;
}

void my_holds_free(MyHolds *holds)
{
    if (holds == NULL)
        return;
    for (size_t i = 0; i < holds->count; i++)
        buffer_free(&holds->holds[i].reads);
    my_close(holds->watcher);
    mutex_destroy(&holds->mutex);
    free(holds->holds);
    free(holds);
}

void my_holds_add(MyHolds *holds, size_t view, const char *sql_table)
{
    mutex_lock(&holds->mutex);
    buffer_printf(&holds->holds[view].reads, UNION_SQL "(select 1 from %s limit 0)", sql_table);
    mutex_unlock(&holds->mutex);
}

void my_holds_clear(MyHolds *holds, size_t view)
{
    mutex_lock(&holds->mutex);
    holds->holds[view].reads.size = 0;
    holds->holds[view].clears++;
    mutex_unlock(&holds->mutex);
}

/* MySQL waits at least a second for a lock, so a hasty probe limits its time instead. That alone
 * would take a slow server for a blocked one. */
static bool probe(MyHolds *holds, Buffer *reads, bool is_hasty, bool *is_blocked, Error *err)
{
    *is_blocked = false;
    if (reads->size == 0)
        return true;
    if (holds->watcher == NULL &&
        !my_server_connect(holds->server, holds->cancel, &holds->watcher, err))
        return false;
    bool ok = my_execute(holds->watcher, err, "set session lock_wait_timeout = %d", !is_hasty) &&
              my_execute(holds->watcher, err, "select %s 1%s",
                         is_hasty ? "/*+ max_execution_time(20) */" : "", buffer_text(reads));
    unsigned code = my_error_code(holds->watcher);

    *is_blocked = code == MY_ER_LOCK_WAIT_TIMEOUT || code == MY_ER_LOCK_DEADLOCK ||
                  code == MY_ER_QUERY_TIMEOUT;
    return ok || *is_blocked;
}

/* Only a view that has not let go since the watch began. */
static bool end_if_blocking(MyHolds *holds, Hold *hold, Buffer *reads, bool *has_ended, Error *err)
{
    bool is_blocked;

    reads->size = 0;
    mutex_lock(&holds->mutex);
    if (hold->clears == hold->watched)
        buffer_append_slice(reads, buffer_slice(&hold->reads));
    mutex_unlock(&holds->mutex);
    if (!probe(holds, reads, true, &is_blocked, err))
        return false;
    if (!is_blocked)
        return true;
    if (!my_kill(holds->watcher, hold->connection_id, err))
        return false;
    my_holds_clear(holds, (size_t)(hold - holds->holds));
    *has_ended = true;
    return true;
}

bool my_holds_watch(MyHolds *holds, const char *reader, Error *err)
{
    Buffer reads = {0};
    bool has_ended = false;
    bool is_blocked;

    mutex_lock(&holds->mutex);
    for (size_t i = 0; i < holds->count; i++) {
        holds->holds[i].watched = holds->holds[i].clears;
        buffer_append_slice(&reads, buffer_slice(&holds->holds[i].reads));
    }
    mutex_unlock(&holds->mutex);
    bool ok = probe(holds, &reads, false, &is_blocked, err);

    for (size_t i = 0; ok && is_blocked && i < holds->count; i++)
        ok = end_if_blocking(holds, &holds->holds[i], &reads, &has_ended, err);
    buffer_free(&reads);
    if (has_ended)
        log_warn("%s was blocking a statement that needs its table alone, and gave way", reader);
    if (ok)
        return true;
    my_close(holds->watcher);
    holds->watcher = NULL;
    return error_wrap(err, "looking for statements that %s blocks", reader);
}
