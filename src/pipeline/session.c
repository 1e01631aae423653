#include "pipeline/session.h"

#include "base/clock.h"
#include "base/errand.h"

enum {
    STORE_THREADS = 128
};

typedef struct {
    Session *session;
    SessionTask *task;
    void *context;
} Sweep;

bool session_open(Session *session, const Destination *destination, const SourceOptions *source,
                  Troubles *troubles, Requests *requests, Error *err)
{
    *session = (Session){
        .config = destination->config,
        .traits = source_traits(source->address),
        .opened_ms = clock_wall_us() / 1000,
        .troubles = troubles,
        .requests = requests,
        .budget = destination->budget,
        .lake = destination->lake,
        .store_pool = pool_create("store", STORE_THREADS),
    };
    lake_set_cancel(session->lake, &session->fault.raised);
    return fault_init(&session->fault, destination->patience, err) &&
           sentinel_start(session->lake, session->config->system_namespace, destination->patience,
                          &session->sentinel, err) &&
           source_open(source, &session->source, err) &&
           checkpoints_open(&session->checkpoints, session->lake, session->config, session->source,
                            err);
}

Mirror *session_add_mirror(Session *session, const char *label, LakeNames names)
{
    Mirror *mirror = mirror_create(session->mirrors.count, label, names);

    LIST_PUSH(&session->mirrors, mirror);
    return mirror;
}

void session_blame_commit(Session *session, Mirror *mirror, const Error *err)
{
    Error own = *err;

    if (err->kind == ERROR_GAP &&
        (session->config->on_gap == ON_GAP_COPY || atomic_load(&mirror->head->awaits_copy)))
        error_set(&own, ERROR_DECISION, "%s", err->message); /* the trouble that leads to a copy */
    else if (err->kind == ERROR_GAP)
        error_hint(&own, CURE_TABLE_GAP, mirror->label);
    if (err->kind == ERROR_DECISION)
        fault_report(&session->fault, err);
    else
        fault_blame(&session->fault, &mirror->head->blame, &own);
}

void session_close(Session *session)
{
    for (size_t i = 0; i < session->mirrors.count; i++)
        mirror_free(session->mirrors.items[i]);
    free(session->mirrors.items);
    sentinel_stop(session->sentinel);
    roll_free(&session->unrecalled);
    roll_free(&session->awaited);
    free(session->copies.items);
    history_close(&session->history);
    checkpoints_close(&session->checkpoints);
    quarantine_close(&session->quarantine);
    source_close(session->source);
    pool_free(session->store_pool);
    fault_destroy(&session->fault);
    free(session->started_at);
    arena_free(&session->arena);
}

static bool run_task(void *argument, size_t item, Error *err)
{
    const Sweep *sweep = argument;
    Fault *fault = &sweep->session->fault;
    atomic_bool is_hopeless = false;

    /* Reported again, one table's failure would count as that of all. */
    if (!fault_check(fault, err))
        return false;
    Errand errand = errand_within(&is_hopeless);
    const Errand *before = errand_switch(&errand);
    bool ok = sweep->task(sweep->session, sweep->context, item, err);

    errand_switch(before);
    if (!ok)
        fault_report(fault, err);
    return ok;
}

bool session_for_each(Session *session, size_t count, SessionTask *task, void *context, Error *err)
{
    Sweep sweep = {.session = session, .task = task, .context = context};
    bool ok = pool_for_each(session->store_pool, count, run_task, &sweep, err);

    return fault_check(&session->fault, err) && ok;
}

const char *session_earliest_position(const Session *session)
{
    const char *earliest = NULL;

    for (size_t i = 0; i < session->mirrors.count; i++) {
        const char *position = session->mirrors.items[i]->standing.position;

        if (position != NULL &&
            (earliest == NULL || source_covers(session->source, earliest, position)))
            earliest = position;
    }
    return earliest;
}
