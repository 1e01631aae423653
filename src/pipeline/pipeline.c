/* There is one way to recover. Whatever passing fault ends a session, all that it had not committed
 * is dropped, and the next one starts from the lake, as a new process would after a crash. */
#include "pipeline/pipeline.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "pipeline/receiver.h"
#include "pipeline/requests.h"
#include "pipeline/standby.h"
#include "pipeline/startup.h"

enum {
    RETRY_FIRST_MS = 100,
    RETRY_MOST_MS = 10000,
    HEALTHY_SESSION_MS = 30000, /* after one this long, or one that commits, back-off starts over */
    BATCH_PATIENCE_MS = 60000,  /* how long a run that is meant to end keeps trying */
};

typedef struct {
    const PipelineConfig *config;
    Destination destination;
    Patience *patience;
    const Flag *stop;
    SourceOptions source;
    char *lake_slot;           /* which that borrows */
    SourceFootprint footprint; /* what we have made, as long as no table depends on it */
    Troubles troubles;
    Requests requests;
    bool has_found_source; /* so a failure to connect is an outage, and not a wrong address */
    bool has_connected;
    bool is_blamed;  /* the last session failed only for some tables */
    bool is_redealt; /* or since the shares have changed */
    bool is_standby;
    Standby standby;
    bool has_committed; /* in the last session */
    char *copied_position;
} Pipeline;

int64_t pipeline_patience_ms(const PipelineConfig *config)
{
    return config->once || config->copy == COPY_ONLY ? BATCH_PATIENCE_MS : 0;
}

SourceOptions pipeline_source_options(const PipelineConfig *config, const Store *store,
                                      const Flag *stop)
{
    const char *root = store_root(store);

    return (SourceOptions){.address = config->source,
                           .pipeline = config->name,
                           .slot = config->slot,
                           .publication = config->publication,
                           .selection = &config->selection,
                           .topics = &config->topics,
                           .lake = root != NULL ? root : config->catalog.uri,
                           .on_gap = config->on_gap,
                           .memory_bytes = budget_source_bytes(config),
                           .cache_folder = config->cache_folder,
                           .wants_stream = config->copy != COPY_ONLY,
                           .cancel = stop};
}

/* Returns whether the session has failed only for some tables, which the next can do without. */
static bool take_blame(Pipeline *pipeline, Session *session)
{
    for (size_t i = 0; session->fault.is_of_tables && i < session->mirrors.count; i++) {
        Mirror *mirror = session->mirrors.items[i];
        const Error *blame = atomic_load(&mirror->blame);

        if (blame != NULL)
            troubles_add(&pipeline->troubles, mirror->name, blame);
    }
    return session->fault.is_of_tables;
}

/* Leaves a gap that may be mended to the next session, which might otherwise not see it until its
 * stream is open. */
static void pass_on_gap(Pipeline *pipeline, Error *err)
{
    const PipelineConfig *config = pipeline->config;
    Troubles *troubles = &pipeline->troubles;

    if (config->on_gap != ON_GAP_COPY && config->requests.count == 0)
        return;
    troubles->has_gap = true;
    troubles->gap = *err;
    error_set(err, ERROR_RETRY, "%s", troubles->gap.message);
}

/* The source must be opened before the lake is read, so it is opened again if the lake turns out to
 * follow another slot. Close the session even after a failure. */
static bool open_session(Pipeline *pipeline, Session *session, Error *err)
{
    while (session_open(session, &pipeline->destination, &pipeline->source, &pipeline->troubles,
                        &pipeline->requests, err)) {
        const char *slot = checkpoints_slot(&session->checkpoints);

        if (!session_has_stream(session) || text_equal(slot, source_slot(session->source)) ||
            text_equal(slot, pipeline->lake_slot))
            return true;
        text_replace(&pipeline->lake_slot, slot);
        pipeline->source.lake_slot = pipeline->lake_slot;
        session_close(session);
    }
    return false;
}

static bool run_session(Pipeline *pipeline, Error *err)
{
    Session session;

    patience_renew(pipeline->patience);
    bool ok = open_session(pipeline, &session, err) &&
              startup_run(&session, &pipeline->footprint, pipeline->standby.is_announced, err) &&
              receiver_run(&session, pipeline->stop, err);

    pipeline->is_standby = !ok && session.source == NULL && err->kind == ERROR_CONFLICT;
    pipeline->has_found_source |= session.source != NULL || pipeline->is_standby;
    pipeline->has_connected |= session.source != NULL;
    pipeline->source.is_reconnect |= session.started_at != NULL;
    pipeline->is_blamed = !ok && take_blame(pipeline, &session);
    pipeline->is_redealt = !ok && err->kind == ERROR_RETRY && session.source != NULL &&
                           source_is_redealt(session.source);
    if (!ok && err->kind == ERROR_GAP && session.is_cleared)
        pass_on_gap(pipeline, err);
    pipeline->has_committed = atomic_load(&session.has_committed);
    if (pipeline->has_committed || session.is_resuming)
        pipeline->footprint.made = 0;
    if (ok && pipeline->config->copy == COPY_ONLY && !flag_is_raised(pipeline->stop))
        text_replace(&pipeline->copied_position, session_earliest_position(&session));
    session_close(&session);
    return ok;
}

static bool wait_for_turn(Pipeline *pipeline, Error *err)
{
    pipeline->has_committed = false;
    return standby_wait(&pipeline->standby, &pipeline->source, &pipeline->footprint, err);
}

static bool run_in_turn(Pipeline *pipeline, Error *err)
{
    for (;;) {
        if (pipeline->is_standby && !wait_for_turn(pipeline, err))
            return false;
        if (run_session(pipeline, err))
            return true;
        if ((pipeline->is_blamed || pipeline->is_redealt) && !flag_is_raised(pipeline->stop))
            continue;
        if (!pipeline->is_standby || pipeline->config->requests.count > 0)
            return false;
        pipeline->standby = standby_begin(pipeline_patience_ms(pipeline->config));
    }
}

bool pipeline_excuse_stop(const Patience *patience, Error *err)
{
    bool is_outage = atomic_load(&patience->has_run_out) &&
                     (err->kind == ERROR_RETRY || err->kind == ERROR_UNKNOWN);

    if (!flag_is_raised(patience->stop))
        return false;
    if (!is_outage)
        return err->kind == ERROR_RETRY || err->kind == ERROR_CANCELLED;
    error_wrap(err, "stopped in an outage, so what is not committed is left to the next start");
    log_error(LOG_WARN, err);
    return true;
}

/* A call that has given up while the lake answers may leave a commit in doubt. The next session
 * sees whether that was made, and fences it if not. So may a peer, by committing on top of it. */
static bool is_worth_retrying(const Pipeline *pipeline, const Error *err)
{
    return err->kind == ERROR_RETRY ||
           (err->kind == ERROR_UNKNOWN && (err->is_lasting || pipeline->source.membership != NULL));
}

static bool run_sessions(Pipeline *pipeline, Error *err)
{
    int64_t limit_ms = pipeline_patience_ms(pipeline->config);
    int64_t failing_since_ms = 0;
    unsigned failures = 0;

    for (;;) {
        int64_t start_ms = clock_monotonic_ms();

        if (run_in_turn(pipeline, err) || pipeline_excuse_stop(pipeline->patience, err))
            return true;
        if (!is_worth_retrying(pipeline, err) || !pipeline->has_found_source ||
            atomic_load(&pipeline->patience->has_passed_limit))
            return false;

        int64_t now_ms = clock_monotonic_ms();
        if (failures == 0 || pipeline->has_committed ||
            (now_ms - start_ms > HEALTHY_SESSION_MS && !err->is_lasting)) {
            failures = 0;
            failing_since_ms = now_ms;
        }
        if (limit_ms != 0 && now_ms - failing_since_ms > limit_ms)
            return false;
        int64_t pause_ms = random_backoff_ms(++failures, RETRY_FIRST_MS, RETRY_MOST_MS);

        error_wrap(err, "reconnecting in %.1f s", (double)pause_ms / 1000);
        log_error(LOG_WARN, err);
        if (flag_wait(pipeline->stop, pause_ms))
            return true;
    }
}

static void leave_source(const Pipeline *pipeline)
{
    SourceOptions options = pipeline->source;
    Error err;

    options.cancel = NULL; /* this must also happen when we are asked to stop */
    if (source_leave(&options, &pipeline->footprint, &err))
        return;
    error_wrap(&err, "could not tidy up in the source");
    log_error(pipeline->has_connected ? LOG_WARN : LOG_DEBUG, &err);
}

bool pipeline_run(const PipelineConfig *config, Store *store, Patience *patience, const Flag *stop,
                  char **copied_position, Error *err)
{
    Pipeline pipeline = {
        .config = config,
        .patience = patience,
        .stop = stop,
        .footprint = {.token = random_u64()},
        .source = pipeline_source_options(config, store, stop),
    };

    budget_prepare_heap();
    if (source_traits(config->source).has_only_log)
        budget_allow_for_fetching(config);
    bool ok = source_join(&pipeline.source, &pipeline.source.membership, err) &&
                      destination_open(&pipeline.destination, config, store, patience, err)
                  ? run_sessions(&pipeline, err)
                  : pipeline_excuse_stop(patience, err);

    source_quit(pipeline.source.membership);
    destination_close(&pipeline.destination);

    bool is_stuck =
        !ok && err->kind != ERROR_RETRY && !pipeline.is_standby && pipeline.has_connected;

    if (pipeline.footprint.made != 0 || is_stuck)
        leave_source(&pipeline);
    free(pipeline.lake_slot);
    troubles_free(&pipeline.troubles);
    requests_free(&pipeline.requests);
    *copied_position = pipeline.copied_position;
    return ok;
}
