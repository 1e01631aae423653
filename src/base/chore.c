#include "base/chore.h"

#include "base/errand.h"
#include "base/memory.h"
#include "base/thread.h"

struct Chore {
    ChoreWork *work;
    void *argument;
    Errand errand;
    Mutex running; /* held over the work and its result */
    atomic_bool is_given_up;
    atomic_bool has_ended;
    atomic_int holders;
    bool ok;
    Error err;
};

static void release(Chore *chore)
{
    if (atomic_fetch_sub(&chore->holders, 1) > 1)
        return;
    mutex_destroy(&chore->running);
    free(chore);
}

static void run(void *argument)
{
    Chore *chore = argument;

    mutex_lock(&chore->running);
    if (!atomic_load(&chore->is_given_up)) {
        const Errand *before = errand_switch(&chore->errand);

        chore->ok = chore->work(chore->argument, &chore->err);
        errand_switch(before);
    }
    atomic_store(&chore->has_ended, true);
    mutex_unlock(&chore->running);
    release(chore);
}

Chore *chore_start(Pool *pool, const Flag *cancel, ChoreWork *work, void *argument)
{
    Chore *chore = NEW(Chore);

    chore->work = work;
    chore->argument = argument;
    chore->errand = (Errand){.cancel = cancel, .is_hopeless = &chore->is_given_up};
    chore->holders = 2;
    chore->ok = error_set(&chore->err, ERROR_CANCELLED, "the work was given up before it began");
    mutex_init(&chore->running);
    pool_submit(pool, run, chore);
    return chore;
}

bool chore_has_ended(const Chore *chore)
{
    return atomic_load(&chore->has_ended);
}

bool chore_finish(Chore *chore, Error *err)
{
    atomic_store(&chore->is_given_up, true);
    mutex_lock(&chore->running);
    bool ok = chore->ok;

    if (!ok)
        *err = chore->err;
    mutex_unlock(&chore->running);
    release(chore);
    return ok;
}
