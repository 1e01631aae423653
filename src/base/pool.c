#include "base/pool.h"

#include <stdbool.h>
#include <sys/queue.h>

#include "base/errand.h"
#include "base/memory.h"
#include "base/thread.h"

typedef struct Task {
    void (*run)(void *);
    void *argument;
    STAILQ_ENTRY(Task) link;
} Task;

struct Pool {
    const char *name;
    unsigned threads_max;
    Mutex mutex;
    Condition has_work;
    Condition is_drained;
    LIST(Thread) threads;
    STAILQ_HEAD(, Task) queue;
    size_t unfinished;
    bool closing;
};

static void *work(void *argument)
{
    Pool *pool = argument;

    mutex_lock(&pool->mutex);
    while (!pool->closing) {
        Task *task = STAILQ_FIRST(&pool->queue);

        if (task == NULL) {
            condition_wait(&pool->has_work, &pool->mutex);
            continue;
        }
        STAILQ_REMOVE_HEAD(&pool->queue, link);
        mutex_unlock(&pool->mutex);
        task->run(task->argument);
        free(task);
        mutex_lock(&pool->mutex);
        if (--pool->unfinished == 0)
            condition_broadcast(&pool->is_drained);
    }
    mutex_unlock(&pool->mutex);
    return NULL;
}

Pool *pool_create(const char *name, unsigned threads_max)
{
    Pool *pool = NEW(Pool);

    CHECK(threads_max > 0);
    pool->name = name;
    pool->threads_max = threads_max;
    mutex_init(&pool->mutex);
    condition_init(&pool->has_work);
    condition_init(&pool->is_drained);
    STAILQ_INIT(&pool->queue);
    return pool;
}

void pool_submit(Pool *pool, void (*run)(void *), void *argument)
{
    Task *task = NEW(Task);

    *task = (Task){.run = run, .argument = argument};
    mutex_lock(&pool->mutex);
    STAILQ_INSERT_TAIL(&pool->queue, task, link);
    pool->unfinished++;
    if (pool->threads.count < MIN_OF(pool->unfinished, pool->threads_max))
        LIST_PUSH(&pool->threads, thread_start(pool->name, work, pool));
    condition_signal(&pool->has_work);
    mutex_unlock(&pool->mutex);
}

/* A helper may start after the caller has gone, so the last of them frees this. The caller waits
 * only for items that are running, which is why sweeps can nest in a full pool. */
typedef struct {
    PoolTask *task;
    void *context;
    const Errand *errand;
    size_t count;
    Mutex mutex; /* over the rest */
    Condition is_idle;
    size_t next;
    size_t running;
    size_t holders;
    bool has_failed;
    Error failure;
} Sweep;

/* Holds the mutex before and after. */
static void sweep_items(Sweep *sweep)
{
    Error err;

    while (sweep->next < sweep->count && !sweep->has_failed) {
        size_t item = sweep->next++;

        sweep->running++;
        mutex_unlock(&sweep->mutex);
        const Errand *own = errand_switch(sweep->errand);
        bool ok = sweep->task(sweep->context, item, &err);

        errand_switch(own);
        mutex_lock(&sweep->mutex);
        if (!ok && !sweep->has_failed)
            sweep->failure = err;
        sweep->has_failed |= !ok;
        if (--sweep->running == 0)
            condition_signal(&sweep->is_idle);
    }
}

static void sweep_unlock_and_leave(Sweep *sweep)
{
    bool is_last = --sweep->holders == 0;

    mutex_unlock(&sweep->mutex);
    if (!is_last)
        return;
    condition_destroy(&sweep->is_idle);
    mutex_destroy(&sweep->mutex);
    free(sweep);
}

static void help_sweep(void *argument)
{
    Sweep *sweep = argument;

    mutex_lock(&sweep->mutex);
    sweep_items(sweep);
    sweep_unlock_and_leave(sweep);
}

bool pool_for_each(Pool *pool, size_t count, PoolTask *task, void *context, Error *err)
{
    size_t helpers = pool != NULL && count > 1 ? MIN_OF(count - 1, pool->threads_max) : 0;
    Sweep *sweep = NEW(Sweep);

    *sweep = (Sweep){.task = task,
                     .context = context,
                     .errand = errand_current(),
                     .count = count,
                     .holders = helpers + 1};
    mutex_init(&sweep->mutex);
    condition_init(&sweep->is_idle);
    for (size_t i = 0; i < helpers; i++)
        pool_submit(pool, help_sweep, sweep);

    mutex_lock(&sweep->mutex);
    sweep_items(sweep);
    while (sweep->running > 0)
        condition_wait(&sweep->is_idle, &sweep->mutex);
    bool ok = !sweep->has_failed;

    if (!ok)
        *err = sweep->failure;
    sweep_unlock_and_leave(sweep);
    return ok;
}

void pool_drain(Pool *pool)
{
    mutex_lock(&pool->mutex);
    while (pool->unfinished > 0)
        condition_wait(&pool->is_drained, &pool->mutex);
    mutex_unlock(&pool->mutex);
}

void pool_free(Pool *pool)
{
    if (pool == NULL)
        return;
    pool_drain(pool);
    mutex_lock(&pool->mutex);
    pool->closing = true;
    condition_broadcast(&pool->has_work);
    mutex_unlock(&pool->mutex);
    for (size_t i = 0; i < pool->threads.count; i++)
        thread_join(pool->threads.items[i]);
    free(pool->threads.items);
    condition_destroy(&pool->has_work);
    condition_destroy(&pool->is_drained);
    mutex_destroy(&pool->mutex);
    free(pool);
}
