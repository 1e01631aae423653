#include "source/postgres/watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "source/postgres/xid.h"

enum {
    VISIBILITY_PAUSE_MS_MAX = 500,
    VISIBILITY_PATIENCE_MS = 3000,
};

void watch_free(Watch *watch)
{
    free(watch->digest_query);
    free(watch->digest);
}

/* Sets `*changed` if the digest is not the one that we had. */
static bool read_digest(Watch *watch, bool *changed, Error *err)
{
    PGresult *result;

    if (!connection_query_row(&watch->server->control, &result, err, "%s", watch->digest_query))
        return false;
    *changed = !text_equal(watch->digest, PQgetvalue(result, 0, 0));
    text_replace(&watch->digest, PQgetvalue(result, 0, 0));
    PQclear(result);
    return true;
}

bool watch_note(Watch *watch, Catalog *catalog, Error *err)
{
    bool changed;

    text_replace(&watch->digest_query, catalog_digest_query(catalog));
    return read_digest(watch, &changed, err);
}

/* `text` is xmin:xmax:running,running,... */
static bool sees_all(const char *text, const XidList *xids)
{
    char *next;
    uint32_t oldest_running = (uint32_t)strtoull(text, &next, 10);
    uint32_t first_unseen = (uint32_t)strtoull(next + (*next != '\0'), &next, 10);
    XidList running = {0};
    bool seen = true;

    while (*next != '\0')
        LIST_PUSH(&running, (uint32_t)strtoull(next + 1, &next, 10));
    for (size_t i = 0; seen && i < xids->count; i++) {
        uint32_t xid = xids->items[i];

        if (xid_precedes(xid, oldest_running))
            continue;
        seen = xid_precedes(xid, first_unseen);
        for (size_t other = 0; seen && other < running.count; other++)
            seen = running.items[other] != xid;
    }
    free(running.items);
    return seen;
}

/* The stream has a transaction once its commit is in the log. Other sessions see it a moment later,
 * or, with a synchronous standby, once that has answered. */
static bool begin_seeing(const Watch *watch, const XidList *xids, Error *err)
{
    Connection *control = &watch->server->control;
    int64_t deadline_ms = clock_monotonic_ms() + VISIBILITY_PATIENCE_MS;
    bool is_late = false;

    for (int64_t pause_ms = 1;; pause_ms = MIN_OF(pause_ms * 2, VISIBILITY_PAUSE_MS_MAX)) {
        PGresult *result;

        if (!connection_query_row(control, &result, err,
                                  BEGIN_READING_SQL "select pg_current_snapshot()"))
            return false;
        bool seen = sees_all(PQgetvalue(result, 0, 0), xids);
        PQclear(result);
        if (seen)
            return true;
        if (!connection_query(control, NULL, err, "commit"))
            return false;
        if (!is_late && clock_monotonic_ms() > deadline_ms) {
            log_warn("waiting for a commit that is in the log but not yet visible in the source, "
                     "as when it waits for a synchronous standby");
            is_late = true;
        }
        if (is_late && watch->stop != NULL && flag_is_raised(watch->stop))
            return error_set(err, ERROR_CANCELLED, "cancelled");
        clock_sleep_ms(pause_ms);
    }
}

bool watch_begin(Watch *watch, const XidList *xids, bool *changed, Error *err)
{
    *changed = true;
    return (begin_seeing(watch, xids, err) &&
            (watch->digest == NULL || read_digest(watch, changed, err))) ||
           error_wrap(err, "checking the tables' definitions");
}
