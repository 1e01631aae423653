#include "query/sql/parser_thread.h"

#include <malloc.h>
#include <sys/mman.h>

#include "base/thread.h"
#include "query/sql/parse.h"

#define SHORT_TEXT_MAX (32 * KIB)
#define STACK_KEPT_BYTES (4 * MIB) /* with the thread's own variables, which lie at the top */

typedef struct {
    bool trims;
    Mutex turn; /* held by the one caller that is being served */
    bool has_thread;
    Mutex mutex;
    Condition changed;
    ParserTask *task; /* NULL once it is done */
    void *argument;
    SqlError *err;
    bool ok;
} Lane;

#define LANE \
    .turn = MUTEX_INITIALIZER, .mutex = MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER

static Lane short_lane = {LANE};
static Lane long_lane = {LANE, .trims = true};

/* The far end of the stack is the lowest, and nothing is there between two tasks. */
static void give_back_memory(void)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;

    (void)malloc_trim(0);
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    if (pthread_attr_getstack(&attributes, &lowest, &size) == 0 && size > STACK_KEPT_BYTES)
        (void)madvise(lowest, size - STACK_KEPT_BYTES, MADV_DONTNEED);
    CHECK(pthread_attr_destroy(&attributes) == 0);
}

static _Noreturn void *serve(void *argument)
{
    Lane *lane = argument;

    for (;;) {
        mutex_lock(&lane->mutex);
        while (lane->task == NULL)
            condition_wait(&lane->changed, &lane->mutex);
        lane->ok = lane->task(lane->argument, lane->err);
        lane->task = NULL;
        mutex_unlock(&lane->mutex);
        condition_broadcast(&lane->changed);
        if (lane->trims)
            give_back_memory();
    }
}

static bool start(Lane *lane, SqlError *err)
{
    Thread thread;

    lane->has_thread =
        thread_try_start("query-parser", SQL_STACK_BYTES, serve, lane, &thread, &err->error);
    return lane->has_thread || sql_classify(err, SQLSTATE_INSUFFICIENT_RESOURCES);
}

static bool hand_over(Lane *lane, ParserTask *task, void *argument, SqlError *err)
{
    mutex_lock(&lane->mutex);
    lane->task = task;
    lane->argument = argument;
    lane->err = err;
    condition_broadcast(&lane->changed);
    while (lane->task != NULL)
        condition_wait(&lane->changed, &lane->mutex);
    bool ok = lane->ok;
    mutex_unlock(&lane->mutex);
    return ok;
}

bool parser_thread_run(size_t text_size, ParserTask *task, void *argument, SqlError *err)
{
    Lane *lane = text_size <= SHORT_TEXT_MAX ? &short_lane : &long_lane;

    mutex_lock(&lane->turn);
    bool ok = (lane->has_thread || start(lane, err)) && hand_over(lane, task, argument, err);
    mutex_unlock(&lane->turn);
    return ok;
}
