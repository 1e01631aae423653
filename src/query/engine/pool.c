/* The worker that was used last is used next, so its caches are warm, and the others grow old. */
#include "query/engine/pool.h"

#include "base/clock.h"
#include "base/thread.h"

enum {
    WORKERS_MAX = 256,
    IDLE_WORKERS_MAX = 32,
    USUAL_IDLE_MS = 60000,
    FIRST_START_MS = 60000,
    /* When the cores are all in use, a worker is likely to come free sooner than one can start. */
    CROWDED_WAIT_MS = 100,
};

typedef struct {
    Process *process;
    int64_t since_ms;
} Idle;

struct Engine {
    EngineOptions options;
    size_t crowd; /* this many workers keep all cores in use */
    Thread reaper;
    Mutex mutex;
    Condition came_free;
    Condition reaper_has_work;
    Idle idle[IDLE_WORKERS_MAX]; /* the oldest first */
    size_t idle_count;
    size_t count;       /* idle or not */
    bool reaper_sleeps; /* for good, as no worker was idle */
    bool is_closing;
};

static void end_worker(Engine *engine, Process *process)
{
    if (process != NULL)
        process_end(process);
    mutex_lock(&engine->mutex);
    engine->count--;
    mutex_unlock(&engine->mutex);
}

static void *reap(void *argument)
{
    Engine *engine = argument;

    mutex_lock(&engine->mutex);
    while (!engine->is_closing || engine->idle_count > 0) {
        Idle oldest = engine->idle[0];
        int64_t left_ms = oldest.since_ms + engine->options.idle_ms - clock_monotonic_ms();

        engine->reaper_sleeps = engine->idle_count == 0;
        if (engine->reaper_sleeps) {
            condition_wait(&engine->reaper_has_work, &engine->mutex);
        } else if (left_ms > 0 && !engine->is_closing) {
            condition_wait_ms(&engine->reaper_has_work, &engine->mutex, left_ms);
        } else {
            memmove(engine->idle, engine->idle + 1, --engine->idle_count * sizeof(Idle));
            mutex_unlock(&engine->mutex);
            end_worker(engine, oldest.process);
            mutex_lock(&engine->mutex);
        }
    }
    mutex_unlock(&engine->mutex);
    return NULL;
}

/* Gives an idle worker, or else a place for a new one, or else neither. */
static Process *reserve(Engine *engine, bool *has_place)
{
    int64_t until_ms = clock_monotonic_ms() + CROWDED_WAIT_MS;
    Process *process = NULL;

    mutex_lock(&engine->mutex);
    for (int64_t left_ms = CROWDED_WAIT_MS;
         engine->idle_count == 0 && engine->count >= engine->crowd && left_ms > 0;
         left_ms = until_ms - clock_monotonic_ms())
        condition_wait_ms(&engine->came_free, &engine->mutex, left_ms);
    if (engine->idle_count > 0) {
        process = engine->idle[--engine->idle_count].process;
    } else if (engine->count < WORKERS_MAX) {
        engine->count++;
        *has_place = true;
    }
    mutex_unlock(&engine->mutex);
    return process;
}

bool engine_take(Engine *engine, const Interrupt *interrupt, Process **out, SqlError *err)
{
    bool has_place = false;

    while ((*out = reserve(engine, &has_place)) != NULL) {
        if (process_is_usable(*out))
            return true;
        end_worker(engine, *out);
    }
    if (!has_place) {
        sql_error_format(err, SQLSTATE_INSUFFICIENT_RESOURCES,
                         "%d queries are under way, and no more can be", WORKERS_MAX);
        return sql_hint(err, "close the cursors that are done with, or try again later");
    }
    if (process_start(&engine->options, interrupt, out, err))
        return true;
    end_worker(engine, NULL);
    return false;
}

void engine_give_back(Engine *engine, Process *process)
{
    bool is_kept = process_settle(process);

    mutex_lock(&engine->mutex);
    is_kept = is_kept && engine->idle_count < IDLE_WORKERS_MAX;
    if (is_kept) {
        engine->idle[engine->idle_count++] = (Idle){process, clock_monotonic_ms()};
        condition_signal(&engine->came_free);
        if (engine->reaper_sleeps)
            condition_signal(&engine->reaper_has_work);
    }
    mutex_unlock(&engine->mutex);
    if (!is_kept)
        end_worker(engine, process);
}

static Engine *create(const EngineOptions *options)
{
    Engine *engine = NEW(Engine);

    engine->options = *options;
    if (options->idle_ms == 0)
        engine->options.idle_ms = USUAL_IDLE_MS;
    engine->crowd = MIN_OF(2 * thread_core_count(), IDLE_WORKERS_MAX);
    mutex_init(&engine->mutex);
    condition_init(&engine->came_free);
    condition_init(&engine->reaper_has_work);
    engine->reaper = thread_start("query-reaper", reap, engine);
    return engine;
}

bool engine_open(const EngineOptions *options, Engine **out, Error *err)
{
    Engine *engine = create(options);
    Interrupt patience = {.deadline_ms = clock_monotonic_ms() + FIRST_START_MS};
    Process *first;
    SqlError failure;

    if (!engine_take(engine, &patience, &first, &failure)) {
        *err = failure.error;
        engine_close(engine);
        return error_wrap(err, "starting the query engine");
    }
    engine_give_back(engine, first);
    *out = engine;
    return true;
}

void engine_close(Engine *engine)
{
    if (engine == NULL)
        return;
    mutex_lock(&engine->mutex);
    engine->is_closing = true;
    condition_signal(&engine->reaper_has_work);
    mutex_unlock(&engine->mutex);
    thread_join(engine->reaper);
    CHECK(engine->count == 0);
    condition_destroy(&engine->reaper_has_work);
    condition_destroy(&engine->came_free);
    mutex_destroy(&engine->mutex);
    free(engine);
}
