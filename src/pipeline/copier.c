#include "pipeline/copier.h"

#include "base/clock.h"
#include "base/errand.h"
#include "pipeline/copy_pass.h"
#include "pipeline/gaps.h"

enum {
    LONG_PASS_MS = 5000,
    LOOK_AGAIN_MS = 20,    /* a backlog must not be read one transaction at a time */
    TRIAL_GRACE_MS = 1000, /* where calls fail at random, a whole trial seldom passes at once */
};

typedef struct {
    Copier *copier;
    Thread thread;
    int64_t began_ms; /* 0 between passes */
} Runner;

struct Copier {
    Session *session;
    Flag cancel;
    Runner runners[2];
    bool has_threads;
    CopyList early; /* ready, but ahead of the stream; the receiver's, as is the next */
    int64_t looked_ms;

    Mutex mutex; /* over the rest, and the runners' times */
    Condition changed;
    CopyList ordered;
    CopyList ready;
    atomic_bool has_ready;
};

static void make_ready(void *context, Copy *copy)
{
    Copier *copier = context;

    mutex_lock(&copier->mutex);
    LIST_PUSH(&copier->ready, copy);
    atomic_store(&copier->has_ready, true);
    mutex_unlock(&copier->mutex);
    flag_raise(&copier->session->fault.wake);
}

static bool try_table(const Session *session, const Copy *copy, const Mirror *mirror, Error *err)
{
    return !copy->tries_table || lake_try_table(session->lake, mirror->name, TABLE_OWNED, err) ||
           error_wrap(err, "writing %s", mirror->label);
}

/* A table that is missing is made only for a copy. */
static bool open_table(const Session *session, const Copy *copy, Mirror *mirror, Error *err)
{
    if (mirror->table != NULL)
        return try_table(session, copy, mirror, err);
    if (!mirror_open(mirror, session->lake, session->source, session->config, err))
        return false;
    if (mirror->table == NULL)
        return copy->scope == SCOPE_NONE ||
               (layout_check(copy->model, copy->source, &session->config->selection, err) &&
                mirror_make(mirror, session->lake, copy->source, copy->model, err));
    return (gaps_may_copy(session, mirror) || gaps_check_origin(session, mirror, err)) &&
           try_table(session, copy, mirror, err) && mirror_fence(mirror, err) &&
           mirror_make_ready(mirror, err);
}

static bool open_tables(const Session *session, const Copy *copy, Error *err)
{
    Mirror *head = copy->mirror;
    bool was_open = head->table != NULL;

    for (Mirror *mirror = head; mirror != NULL; mirror = mirror->companion) {
        if (open_table(session, copy, mirror, err))
            continue;
        if (!was_open)
            mirror_close(head);
        return false;
    }
    return mirror_close_unless_whole(head, session->lake, session->source, err);
}

/* New parts are written as the table's other rows are. */
static bool renew_layout(const Session *session, Copy *copy, Error *err)
{
    const Mirror *mirror = copy->mirror;

    if (copy->scope != SCOPE_WHOLE || mirror->is_log)
        return true;
    const Layout *layout =
        layout_renew(copy->layout ? copy->layout : mirror->stored.layout, copy->source,
                     mirror->table, &session->config->selection, err);

    layout_put(&copy->layout, layout);
    return layout != NULL;
}

static void plan_log(const Session *session, Copy *copy)
{
    const Selection *selection = &session->config->selection;
    const Mirror *log = mirror_log(copy->mirror);
    const Layout **layout = &copy->log.layout;

    if (log == NULL)
        return;
    layout_put(layout, layout_follow_log(*layout ? *layout : log->stored.layout, copy->source,
                                         log->table, selection));
    log_writer_plan_copy(log->log_writer, selection, &copy->log);
    if (log == copy->mirror)
        layout_put(&copy->layout, layout_hold(*layout));
}

bool copier_prepare(const Copier *copier, Copy *copy, Error *err)
{
    Mirror *mirror = copy->mirror;
    atomic_bool is_hopeless = false;
    Errand errand = {.cancel = copy->tries_table ? &copier->cancel : NULL,
                     .is_impatient = copy->is_impatient,
                     .grace_ms = TRIAL_GRACE_MS,
                     .is_hopeless = &is_hopeless};
    const Errand *before = errand_switch(&errand);

    mutex_lock(&mirror->opening);
    bool ok = open_tables(copier->session, copy, err);

    copy->has_table = mirror->table != NULL;
    mutex_unlock(&mirror->opening);
    errand_switch(before);
    if (!ok || copy->scope == SCOPE_NONE)
        return ok;
    plan_log(copier->session, copy);
    return renew_layout(copier->session, copy, err);
}

typedef struct {
    const Copier *copier;
    Copy **copies;
} Preparation;

static bool prepare_one(void *context, size_t item, Error *err)
{
    const Preparation *preparation = context;
    Copy *copy = preparation->copies[item];

    if (!atomic_load(&copy->is_void) && !copier_prepare(preparation->copier, copy, err))
        copy_fail(copy, err);
    return true;
}

static void run_pass(Copier *copier, CopyList *copies, size_t workers_max)
{
    Session *session = copier->session;
    CopyOrder order = {session, &copier->cancel, workers_max, make_ready, copier};
    size_t count = 0;
    Error err;

    CHECK(pool_for_each(session->store_pool, copies->count, prepare_one,
                        &(Preparation){copier, copies->items}, &err));
    for (size_t i = 0; i < copies->count; i++) {
        Copy *copy = copies->items[i];

        if (copy->failure != NULL || copy->is_empty || atomic_load(&copy->is_void))
            make_ready(copier, copy);
        else
            copies->items[count++] = copy;
    }
    if (count > 0)
        copy_pass_run(&order, copies->items, count);
}

/* How long the runner must wait before it takes the orders; -1 for as long as nothing changes. */
static int64_t wait_ms(const Runner *runner)
{
    const Copier *copier = runner->copier;
    const Runner *first = &copier->runners[0];

    if (copier->ordered.count == 0 || (runner != first && first->began_ms == 0))
        return -1;
    return runner == first ? 0 : MAX_OF(first->began_ms + LONG_PASS_MS - clock_monotonic_ms(), 0);
}

static void *run(void *argument)
{
    Runner *runner = argument;
    Copier *copier = runner->copier;
    size_t workers_max = runner == copier->runners ? copier->session->budget.copy_workers : 1;

    mutex_lock(&copier->mutex);
    while (!flag_is_raised(&copier->cancel)) {
        int64_t pause_ms = wait_ms(runner);
        CopyList copies = copier->ordered;

        if (pause_ms < 0) {
            condition_wait(&copier->changed, &copier->mutex);
        } else if (pause_ms > 0) {
            condition_wait_ms(&copier->changed, &copier->mutex, pause_ms);
        } else {
            copier->ordered = (CopyList){0};
            runner->began_ms = clock_monotonic_ms();
            mutex_unlock(&copier->mutex);
            run_pass(copier, &copies, workers_max);
            free(copies.items);
            mutex_lock(&copier->mutex);
            runner->began_ms = 0;
        }
    }
    mutex_unlock(&copier->mutex);
    return NULL;
}

bool copier_start(Session *session, Copier **out, Error *err)
{
    Copier *copier = NEW(Copier);

    if (!flag_init(&copier->cancel, err)) {
        free(copier);
        return false;
    }
    copier->session = session;
    mutex_init(&copier->mutex);
    condition_init(&copier->changed);
    *out = copier;
    return true;
}

void copier_order(Copier *copier, CopyList *copies)
{
    if (copies->count == 0)
        return;
    mutex_lock(&copier->mutex);
    for (size_t i = 0; i < copies->count; i++)
        LIST_PUSH(&copier->ordered, copies->items[i]);
    copies->count = 0;
    for (size_t i = 0; !copier->has_threads && i < COUNT_OF(copier->runners); i++) {
        copier->runners[i].copier = copier;
        copier->runners[i].thread = thread_start("copier", run, &copier->runners[i]);
    }
    copier->has_threads = true;
    condition_broadcast(&copier->changed);
    mutex_unlock(&copier->mutex);
}

bool copier_has_ready(const Copier *copier)
{
    return atomic_load(&copier->has_ready) ||
           (copier->early.count > 0 && clock_monotonic_ms() - copier->looked_ms >= LOOK_AGAIN_MS);
}

/* New parts are put among the changes to the others, and a whole copy that is ahead of the stream
 * would spoil what an atomic commit promises. */
static bool must_wait(const Session *session, const Copy *copy, const char *position)
{
    if (position == NULL || copy->position == NULL || copy->failure != NULL ||
        atomic_load(&copy->is_void))
        return false;
    if (copy->horizon != NULL && !source_covers(session->source, position, copy->horizon))
        return true;
    return (copy->scope == SCOPE_PARTS || lake_is_atomic(session->lake)) &&
           !source_covers(session->source, position, copy->position);
}

static void gather_ready(Copier *copier)
{
    mutex_lock(&copier->mutex);
    for (size_t i = 0; i < copier->ready.count; i++)
        LIST_PUSH(&copier->early, copier->ready.items[i]);
    copier->ready.count = 0;
    atomic_store(&copier->has_ready, false);
    mutex_unlock(&copier->mutex);
}

void copier_take(Copier *copier, const char *position, CopyList *out)
{
    size_t kept = 0;

    if (atomic_load(&copier->has_ready))
        gather_ready(copier);
    for (size_t i = 0; i < copier->early.count; i++) {
        Copy *copy = copier->early.items[i];

        if (must_wait(copier->session, copy, position))
            copier->early.items[kept++] = copy;
        else
            LIST_PUSH(out, copy);
    }
    copier->early.count = kept;
    if (kept > 0)
        copier->looked_ms = clock_monotonic_ms();
}

void copier_free(Copier *copier)
{
    mutex_lock(&copier->mutex);
    flag_raise(&copier->cancel);
    condition_broadcast(&copier->changed);
    mutex_unlock(&copier->mutex);
    for (size_t i = 0; copier->has_threads && i < COUNT_OF(copier->runners); i++)
        thread_join(copier->runners[i].thread);
    copy_list_free(&copier->ordered);
    copy_list_free(&copier->ready);
    copy_list_free(&copier->early);
    condition_destroy(&copier->changed);
    mutex_destroy(&copier->mutex);
    flag_destroy(&copier->cancel);
    free(copier);
}
