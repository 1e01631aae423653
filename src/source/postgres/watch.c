#include "source/postgres/watch.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "source/postgres/column_notes.h"
#include "source/postgres/description.h"
#include "source/postgres/publication.h"

enum {
    VISIBILITY_PAUSE_MS_MAX = 500,
    VISIBILITY_PATIENCE_MS = 3000,
};

void watch_init(Watch *watch, Server *server, const SourceOptions *options, const Plan *plan)
{
    *watch = (Watch){
        .server = server, .selection = options->selection, .stop = options->cancel, .plan = plan};
    watch->descriptions = NEW_ARRAY(char *, plan->tables.count);
    watch->columns = NEW_ARRAY(char *, plan->tables.count);
    for (size_t i = 0; i < plan->tables.count; i++) {
        watch->descriptions[i] = description_make(&plan->catalog, &plan->tables.items[i]);
        watch->columns[i] = column_notes_make(&plan->catalog, &plan->tables.items[i]);
    }
}

void watch_free(Watch *watch)
{
    for (size_t i = 0; watch->descriptions != NULL && i < watch->plan->tables.count; i++) {
        free(watch->descriptions[i]);
        free(watch->columns[i]);
    }
    free(watch->descriptions);
    free(watch->columns);
    free(watch->digest_query);
    free(watch->digest);
    *watch = (Watch){0};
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

/* `resumed` is NULL unless we have just published the other tables. */
static bool describe_again(Watch *watch, const bool *resumed, Error *err)
{
    Plan now = {0};
    bool changed;
    bool ok = plan_read_again(&now, watch->plan, watch->server, watch->selection, err);

    for (size_t i = 0; ok && i < now.tables.count; i++) {
        char *description = description_make(&now.catalog, &now.tables.items[i]);
        bool republished = resumed != NULL && !resumed[i];

        ok = strcmp(description, watch->descriptions[i]) == 0 && !republished;
        ok = ok || description_compare(now.tables.items[i].base.label, watch->descriptions[i],
                                       description, republished, err);
        free(watch->descriptions[i]);
        watch->descriptions[i] = description;
        free(watch->columns[i]);
        watch->columns[i] = column_notes_make(&now.catalog, &now.tables.items[i]);
    }
    if (ok)
        text_replace(&watch->digest_query, catalog_digest_query(&now.catalog));
    plan_free(&now);
    return ok && read_digest(watch, &changed, err);
}

bool watch_published(Watch *watch, const bool *resumed, Error *err)
{
    Connection *control = &watch->server->control;

    return connection_query(control, NULL, err, BEGIN_READING_SQL) &&
           describe_again(watch, resumed, err) && connection_query(control, NULL, err, "commit");
}

static bool precedes(uint32_t a, uint32_t b)
{
    return (int32_t)(a - b) < 0;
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

        if (precedes(xid, oldest_running))
            continue;
        seen = precedes(xid, first_unseen);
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

bool watch_check(Watch *watch, const XidList *xids, bool streaming, Error *err)
{
    Connection *control = &watch->server->control;
    bool changed = true;

    if (!begin_seeing(watch, xids, err) ||
        (watch->digest != NULL && !read_digest(watch, &changed, err)))
        return error_wrap(err, "checking the tables' definitions");
    if (changed && ((streaming && !publications_check(watch->server, err)) ||
                    !describe_again(watch, NULL, err)))
        return false;
    return connection_query(control, NULL, err, "commit");
}
