#include "source/postgres/publisher.h"

#include <limits.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/thread.h"
#include "source/postgres/oid.h"
#include "source/postgres/publication.h"

enum {
    RETRY_FIRST_MS = 250,
    RETRY_MOST_MS = 30000,
    RELIEF_RETRY_MOST_MS = 500, /* the application's updates are failing meanwhile */
};

/* Each has its own thread, so that no wait for another table's lock delays a relief. */
typedef enum {
    LANE_RELIEFS,
    LANE_OTHERS,
    LANE_COUNT,
} LaneKind;

typedef struct {
    uint32_t oid;
    bool is_addition;
    bool is_current; /* the plan still calls for it */
    unsigned count;
    Error *error;
} Failure;

typedef struct {
    Publisher *publisher;
    Thread thread;
    bool is_working; /* then `work` is the thread's */
    atomic_bool has_ended;
    Amendments work;
    bool has_new_plan;
    LIST(Failure) failures; /* by oid */
    int64_t retry_ms;       /* they are all tried together */
} Lane;

struct Publisher {
    const Server *server;
    Flag cancel;
    Lane lanes[LANE_COUNT];
};

bool publisher_create(const Server *server, Publisher **out, Error *err)
{
    Publisher *publisher = NEW(Publisher);

    if (!flag_init(&publisher->cancel, err)) {
        free(publisher);
        return false;
    }
    publisher->server = server;
    for (int kind = 0; kind < LANE_COUNT; kind++)
        publisher->lanes[kind].publisher = publisher;
    *out = publisher;
    return true;
}

void publisher_free(Publisher *publisher)
{
    if (publisher == NULL)
        return;
    flag_raise(&publisher->cancel);
    for (int kind = 0; kind < LANE_COUNT; kind++) {
        Lane *lane = &publisher->lanes[kind];

        if (lane->is_working)
            thread_join(lane->thread);
        amendments_free(&lane->work);
        for (size_t i = 0; i < lane->failures.count; i++)
            free(lane->failures.items[i].error);
        free(lane->failures.items);
    }
    flag_destroy(&publisher->cancel);
    free(publisher);
}

/* If the connection fails, all count as failed: the next plan shows which were made. */
static void *run(void *argument)
{
    Lane *lane = argument;
    const Publisher *publisher = lane->publisher;
    Amendments *work = &lane->work;
    Error *err = ARENA_NEW(&work->arena, Error);
    Connection connection = {0};

    if (!server_connect(publisher->server, &connection, CONNECTION_SQL, &publisher->cancel, err) ||
        !amendments_make(work, publisher->server, &connection, true, err)) {
        error_wrap(err, "cannot change the publications");
        for (size_t i = 0; i < work->list.count; i++)
            work->list.items[i].failure = err;
    }
    connection_close(&connection);
    atomic_store(&lane->has_ended, true);
    return NULL;
}

bool publisher_has_ended(const Publisher *publisher)
{
    return atomic_load(&publisher->lanes[LANE_RELIEFS].has_ended) ||
           atomic_load(&publisher->lanes[LANE_OTHERS].has_ended);
}

/* Among the first `count`, which are sorted. A table may have failed both to be dropped and to be
 * added. */
static Failure *find_failure(const Lane *lane, size_t count, uint32_t oid, bool is_addition)
{
    Failure *items = lane->failures.items;
    Failure *failure = oid_find(oid, items, count, sizeof *items);

    while (failure != NULL && failure > items && failure[-1].oid == oid)
        failure--;
    for (; failure != NULL && failure < items + count && failure->oid == oid; failure++)
        if (failure->is_addition == is_addition)
            return failure;
    return NULL;
}

/* A failure to add shows as its table's obstacle. Returns how often it has failed. */
static unsigned note_failure(Lane *lane, size_t sorted_count, const Amendment *amendment)
{
    Failure *failure = find_failure(lane, sorted_count, amendment->oid, amendment->is_addition);

    if (failure == NULL) {
        LIST_PUSH(&lane->failures, (Failure){.oid = amendment->oid,
                                             .is_addition = amendment->is_addition,
                                             .error = NEW(Error)});
        failure = &lane->failures.items[lane->failures.count - 1];
    }
    *failure->error = *amendment->failure;
    if (++failure->count == 2 && !amendment->is_addition)
        log_error(LOG_WARN, failure->error);
    return failure->count;
}

static void collect(Lane *lane, int64_t pause_most_ms)
{
    size_t sorted_count = lane->failures.count;
    unsigned fewest = UINT_MAX;

    thread_join(lane->thread);
    lane->is_working = false;
    for (size_t i = 0; i < lane->work.list.count; i++) {
        const Amendment *amendment = &lane->work.list.items[i];
        unsigned count =
            amendment->failure ? note_failure(lane, sorted_count, amendment) : UINT_MAX;

        fewest = MIN_OF(fewest, count);
    }
    oid_sort(lane->failures.items, lane->failures.count, sizeof(Failure));
    if (fewest != UINT_MAX)
        lane->retry_ms =
            clock_monotonic_ms() + random_backoff_ms(fewest, RETRY_FIRST_MS, pause_most_ms);
    amendments_free(&lane->work);
}

bool publisher_collect(Publisher *publisher)
{
    bool has_ended = false;

    for (int kind = 0; kind < LANE_COUNT; kind++) {
        if (!atomic_exchange(&publisher->lanes[kind].has_ended, false))
            continue;
        collect(&publisher->lanes[kind],
                kind == LANE_RELIEFS ? RELIEF_RETRY_MOST_MS : RETRY_MOST_MS);
        has_ended = true;
    }
    return has_ended;
}

static void forget_mended(Lane *lane)
{
    size_t kept = 0;

    for (size_t i = 0; i < lane->failures.count; i++) {
        Failure *failure = &lane->failures.items[i];

        if (failure->is_current)
            lane->failures.items[kept++] = (Failure){failure->oid, failure->is_addition, false,
                                                     failure->count, failure->error};
        else
            free(failure->error);
    }
    lane->failures.count = kept;
}

static void review(Lane *lane, const Plan *plan, bool of_reliefs)
{
    bool is_due = lane->failures.count > 0 && lane->retry_ms <= clock_monotonic_ms();
    Amendments *work = &lane->work;
    size_t kept = 0;

    if (lane->is_working || (!lane->has_new_plan && !is_due))
        return;
    lane->has_new_plan = false;
    amendments_plan(work, plan, NULL);
    for (size_t i = 0; i < work->list.count; i++) {
        const Amendment *amendment = &work->list.items[i];

        if (amendment->is_relief != of_reliefs)
            continue;
        Failure *failure =
            find_failure(lane, lane->failures.count, amendment->oid, amendment->is_addition);

        if (failure != NULL)
            failure->is_current = true;
        else if (amendment->is_relief)
            publications_warn_of_relief(lane->publisher->server, amendment->label);
        if (failure == NULL || is_due)
            work->list.items[kept++] = *amendment;
    }
    work->list.count = kept;
    forget_mended(lane);
    lane->is_working = kept > 0;
    if (lane->is_working)
        lane->thread = thread_start("publisher", run, lane);
    else
        amendments_free(work);
}

void publisher_review(Publisher *publisher, const Plan *plan, bool is_new)
{
    for (int kind = 0; kind < LANE_COUNT; kind++) {
        publisher->lanes[kind].has_new_plan |= is_new;
        review(&publisher->lanes[kind], plan, kind == LANE_RELIEFS);
    }
}

/* One passing failure is not worth a word. */
const Error *publisher_obstacle(const Publisher *publisher, const PgTable *table)
{
    const Lane *lane = &publisher->lanes[LANE_OTHERS];

    for (size_t i = 0; i < table->leaf_count; i++) {
        const Failure *failure =
            find_failure(lane, lane->failures.count, table->leaves[i].oid, true);

        if (failure != NULL && (failure->count > 1 || failure->error->kind != ERROR_RETRY))
            return failure->error;
    }
    return NULL;
}
