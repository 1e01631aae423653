#include "lake/iceberg/ledger/culprits.h"

#include "base/clock.h"
#include "base/errand.h"
#include "base/log.h"
#include "lake/iceberg/ledger/trial.h"

enum {
    TRIAL_LIMIT_MS = 10000
};

typedef struct {
    Commit *commits;
    PoolTask *step;
} Watch;

typedef struct {
    Commit *commit;
    bool is_refused;
} Trial;

static bool run_step(void *context, size_t item, Error *err)
{
    const Watch *watch = context;
    Errand errand = errand_within(&watch->commits[item].is_hopeless);
    const Errand *before = errand_switch(&errand);
    bool ok = watch->step(watch->commits, item, err);

    /* The call may have been an upload's, on another thread. */
    if (!ok && err->is_lasting)
        errand_lose_hope();
    errand_switch(before);
    return ok;
}

bool culprits_watch(Commit *commits, size_t count, PoolTask *step, Error *err)
{
    return pool_for_each(commits->ledger->options.pool, count, run_step, &(Watch){commits, step},
                         err);
}

/* No reply to a transaction is bound to name the table at fault, so each is tried alone. */
static bool try_table(void *trials, size_t item, Error *err)
{
    Trial *trial = &((Trial *)trials)[item];
    Errand errand = {.deadline_ms = clock_monotonic_ms() + TRIAL_LIMIT_MS, .is_impatient = true};
    const Errand *before = errand_switch(&errand);

    trial->is_refused = !ledger_try_commit(trial->commit->ledger, err);
    errand_switch(before);
    if (trial->is_refused)
        log_error(LOG_DEBUG, err);
    return true;
}

static bool has_culprit(const Commit *commits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (commits[i].is_culprit)
            return true;
    return false;
}

static void mark_refused(const Trial *trials, size_t count, Error *err)
{
    const Ledger *first = NULL;
    size_t refused = 0;

    for (size_t i = 0; i < count; i++)
        refused += trials[i].is_refused;
    for (size_t i = count; refused < count && i-- > 0;) {
        trials[i].commit->is_culprit = trials[i].is_refused;
        if (trials[i].is_refused)
            first = trials[i].commit->ledger;
    }
    if (first != NULL)
        error_format_context(err, "the catalog takes no commit to %s.%s", first->name.space,
                             first->name.name);
}

void culprits_find(Commit *commits, size_t count, Error *err)
{
    if (err->kind == ERROR_CONFLICT || has_culprit(commits, count))
        return;
    Trial *trials = NEW_ARRAY(Trial, count);
    Error unused;

    for (size_t i = 0; i < count; i++)
        trials[i].commit = &commits[i];
    CHECK(pool_for_each(commits->ledger->options.pool, count, try_table, trials, &unused));
    mark_refused(trials, count, err);
    free(trials);
}
