#include "pipeline/sentinel.h"

#include "base/clock.h"
#include "base/errand.h"
#include "base/log.h"
#include "base/thread.h"
#include "lake/checkpoint_layout.h"

enum {
    SUSPICION_MS = 10000,
    POLL_MS = 500,
    PROBE_LIMIT_MS = 20000,
};

struct Sentinel {
    Lake *lake;
    TableName table;
    Patience *patience;
    Flag stop;
    Thread thread;
};

/* With retries it would pass in a service that fails at random, where no table is to blame. */
static bool probe(void *argument)
{
    Sentinel *sentinel = argument;
    Errand errand = {.cancel = &sentinel->stop,
                     .deadline_ms = clock_monotonic_ms() + PROBE_LIMIT_MS,
                     .is_impatient = true};
    const Errand *before = errand_switch(&errand);
    Error err;
    bool ok = lake_try_table(sentinel->lake, sentinel->table, TABLE_SHARED, &err);

    errand_switch(before);
    if (!ok)
        log_debug("the checkpoints table fails too: %s", err.message);
    return ok;
}

static void *run(void *argument)
{
    Sentinel *sentinel = argument;

    while (!flag_wait(&sentinel->stop, POLL_MS))
        patience_run_probe(sentinel->patience, probe, sentinel);
    return NULL;
}

bool sentinel_start(Lake *lake, const char *system_namespace, Patience *patience, Sentinel **out,
                    Error *err)
{
    Sentinel *sentinel = NEW(Sentinel);

    *sentinel = (Sentinel){
        .lake = lake, .table = {system_namespace, CHECKPOINTS_TABLE}, .patience = patience};
    if (!flag_init(&sentinel->stop, err)) {
        free(sentinel);
        return false;
    }
    atomic_store(&patience->suspicion_ms, SUSPICION_MS);
    sentinel->thread = thread_start("sentinel", run, sentinel);
    *out = sentinel;
    return true;
}

void sentinel_stop(Sentinel *sentinel)
{
    if (sentinel == NULL)
        return;
    atomic_store(&sentinel->patience->suspicion_ms, 0);
    flag_raise(&sentinel->stop);
    thread_join(sentinel->thread);
    flag_destroy(&sentinel->stop);
    free(sentinel);
}
