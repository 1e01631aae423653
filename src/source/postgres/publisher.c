#include "source/postgres/publisher.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/thread.h"
#include "source/postgres/publication.h"

enum {
    RETRY_FIRST_MS = 250,
    RETRY_MOST_MS = 30000,
    RELIEF_RETRY_MOST_MS = 500, /* the application's updates are failing meanwhile */
};

typedef struct {
    uint32_t oid;
    bool is_addition;
    bool is_current; /* the plan still calls for it */
    unsigned count;
    int64_t due_ms;
    Error error;
} Failure;

struct Publisher {
    const Server *server;
    Flag cancel;
    Thread thread;
    bool is_working; /* then `work` is the thread's */
    atomic_bool has_ended;
    Amendments work;
    LIST(Failure) failures;
};

bool publisher_create(const Server *server, Publisher **out, Error *err)
{
    Publisher *publisher = NEW(Publisher);

    if (!flag_init(&publisher->cancel, err)) {
        free(publisher);
        return false;
    }
    publisher->server = server;
    *out = publisher;
    return true;
}

void publisher_free(Publisher *publisher)
{
    if (publisher == NULL)
        return;
    flag_raise(&publisher->cancel);
    if (publisher->is_working)
        thread_join(publisher->thread);
    amendments_free(&publisher->work);
    flag_destroy(&publisher->cancel);
    free(publisher->failures.items);
    free(publisher);
}

/* If the connection fails, all count as failed: the next plan shows which were made. */
static void *run(void *argument)
{
    Publisher *publisher = argument;
    Amendments *work = &publisher->work;
    Error *err = ARENA_NEW(&work->arena, Error);
    Connection connection = {0};

    if (!server_connect(publisher->server, &connection, CONNECTION_SQL, &publisher->cancel, err) ||
        !amendments_make(work, publisher->server, &connection, true, err)) {
        error_wrap(err, "cannot change the publications");
        for (size_t i = 0; i < work->list.count; i++)
            work->list.items[i].failure = err;
    }
    connection_close(&connection);
    atomic_store(&publisher->has_ended, true);
    return NULL;
}

bool publisher_has_ended(const Publisher *publisher)
{
    return atomic_load(&publisher->has_ended);
}

static Failure *find_failure(const Publisher *publisher, const Amendment *amendment)
{
    for (size_t i = 0; i < publisher->failures.count; i++) {
        Failure *failure = &publisher->failures.items[i];

        if (failure->oid == amendment->oid && failure->is_addition == amendment->is_addition)
            return failure;
    }
    return NULL;
}

/* A failure to add shows as its table's obstacle. */
static void note_failure(Publisher *publisher, const Amendment *amendment)
{
    if (find_failure(publisher, amendment) == NULL)
        LIST_PUSH(&publisher->failures,
                  (Failure){.oid = amendment->oid, .is_addition = amendment->is_addition});
    Failure *failure = find_failure(publisher, amendment);

    failure->error = *amendment->failure;
    failure->due_ms =
        clock_monotonic_ms() +
        random_backoff_ms(++failure->count, RETRY_FIRST_MS,
                          amendment->is_relief ? RELIEF_RETRY_MOST_MS : RETRY_MOST_MS);
    if (!amendment->is_addition && failure->count == 2)
        log_error(LOG_WARN, &failure->error);
}

bool publisher_collect(Publisher *publisher)
{
    if (!atomic_exchange(&publisher->has_ended, false))
        return false;
    thread_join(publisher->thread);
    publisher->is_working = false;
    for (size_t i = 0; i < publisher->work.list.count; i++)
        if (publisher->work.list.items[i].failure != NULL)
            note_failure(publisher, &publisher->work.list.items[i]);
    amendments_free(&publisher->work);
    return true;
}

static void forget_mended(Publisher *publisher)
{
    size_t kept = 0;

    for (size_t i = 0; i < publisher->failures.count; i++) {
        if (!publisher->failures.items[i].is_current)
            continue;
        publisher->failures.items[i].is_current = false;
        publisher->failures.items[kept++] = publisher->failures.items[i];
    }
    publisher->failures.count = kept;
}

void publisher_review(Publisher *publisher, const Plan *plan, bool is_new)
{
    Amendments *work = &publisher->work;
    size_t kept = 0;

    if (publisher->is_working || (!is_new && publisher->failures.count == 0))
        return;
    amendments_plan(work, plan, NULL);
    for (size_t i = 0; i < work->list.count; i++) {
        const Amendment *amendment = &work->list.items[i];
        Failure *failure = find_failure(publisher, amendment);

        if (failure != NULL)
            failure->is_current = true;
        else if (amendment->is_relief)
            publications_warn_of_relief(publisher->server, amendment->label);
        if (failure == NULL || failure->due_ms <= clock_monotonic_ms())
            work->list.items[kept++] = *amendment;
    }
    work->list.count = kept;
    forget_mended(publisher);
    publisher->is_working = kept > 0;
    if (publisher->is_working)
        publisher->thread = thread_start("publisher", run, publisher);
    else
        amendments_free(work);
}

/* One passing failure is not worth a word. */
const Error *publisher_obstacle(const Publisher *publisher, const PgTable *table)
{
    for (size_t i = 0; i < publisher->failures.count; i++) {
        const Failure *failure = &publisher->failures.items[i];

        if (failure->is_addition && pg_table_leaf(table, failure->oid) != NULL &&
            (failure->count > 1 || failure->error.kind != ERROR_RETRY))
            return &failure->error;
    }
    return NULL;
}
