#include "pipeline/committer.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "pipeline/inspection.h"
#include "pipeline/pace.h"
#include "pipeline/verifier.h"

enum {
    IDLE_WAIT_MS = 1000
};

struct Committer {
    Session *session;
    Verifier *verifier;
    Pace pace;
    Thread thread;
    Mutex mutex;
    Condition changed;
    LIST(Round *) rounds;
    bool is_finishing;
    atomic_size_t backlog;
};

static MirrorState state_after(const Session *session, const RoundTable *table)
{
    static const MirrorState after_copy[] = {
        [COPY_INITIAL] = MIRROR_STREAMING,
        [COPY_NEVER] = MIRROR_PARTIAL,
        [COPY_ONLY] = MIRROR_COPIED,
    };

    return table->is_copy ? after_copy[session->config->copy] : table->mirror->state;
}

static bool plan_round(Session *session, Round *round, CommitPlan *plan, Error *err)
{
    Standing *standings = ARENA_ARRAY(&plan->arena, Standing, session->mirror_count);

    if (!quarantine_plan(&session->quarantine, &round->quarantined, round->position, plan, err))
        return false;
    for (size_t i = 0; i < session->mirror_count; i++)
        standings[i] = (Standing){session->mirrors[i].position, session->mirrors[i].snapshot_id};
    for (size_t i = 0; i < round->tables.count; i++) {
        RoundTable *table = &round->tables.items[i];
        Mirror *mirror = table->mirror;
        MirrorUpdate update = {table->position, state_after(session, table),
                               source_notes_get(&table->description)};

        standings[mirror->index] =
            (Standing){table->position, table_snapshot_id_after(mirror->table, table->delta)};
        mirror_plan(mirror, session->source, table->delta, &update, plan);
        table->delta = NULL;
    }
    return round->position == NULL ||
           checkpoints_plan(&session->checkpoints, session->mirrors, standings, round->position,
                            round->evidence, plan, err);
}

static void conclude_round(Session *session, const Round *round)
{
    for (size_t i = 0; i < round->tables.count; i++) {
        const RoundTable *table = &round->tables.items[i];
        Mirror *mirror = table->mirror;

        mirror_note_commit(mirror, table->position, state_after(session, table));
        if (table->is_copy && mirror->state != MIRROR_PARTIAL)
            log_info("copied %s: %" PRIu64 " rows", mirror->source->label, table->copied_rows);
    }
    if (round->position == NULL)
        return;
    source_acknowledge(session->source, round->position);
    log_write(round->change_count > 0 ? LOG_INFO : LOG_DEBUG,
              "committed %" PRIu64 " change%s to %zu table%s, up to %s", round->change_count,
              round->change_count == 1 ? "" : "s", round->tables.count,
              round->tables.count == 1 ? "" : "s", round->position);
}

static void commit_round(Session *session, Round *round)
{
    CommitPlan plan = {0};
    uint64_t quarantined_count = round->quarantined.count;
    Error err;
    bool ok =
        plan_round(session, round, &plan, &err) && commit_plan_run(&plan, session->lake, &err);

    if (commit_plan_has_reached(&plan, STAGE_QUARANTINE))
        quarantine_warn(&session->quarantine, quarantined_count);
    if (commit_plan_has_reached(&plan, STAGE_TABLES))
        atomic_store(&session->has_committed, true);
    if (ok)
        conclude_round(session, round);
    else
        fault_report(&session->fault, &err);
    commit_plan_free(&plan, ok ? NULL : session->store_pool);
}

/* All of the round has been read by now, so verifying can overlap with the encoders' work. */
static void handle_round(Committer *committer, Round *round)
{
    Session *session = committer->session;

    verifier_check_round(committer->verifier, round);
    round_wait(round);
    if (!flag_wait(&session->fault.raised, pace_wait_ms(&committer->pace, clock_monotonic_ms()))) {
        int64_t started_ms = clock_monotonic_ms();

        commit_round(session, round);
        pace_note_commit(&committer->pace, started_ms, clock_monotonic_ms());
    }
    round_free(round);
    atomic_fetch_sub(&committer->backlog, 1);
    flag_raise(&session->fault.wake);
}

/* Returns false once there will be no more. `*round` is NULL if none came in time. */
static bool next_round(Committer *committer, Round **round)
{
    mutex_lock(&committer->mutex);
    if (committer->rounds.count == 0 && !committer->is_finishing)
        condition_wait_ms(&committer->changed, &committer->mutex, IDLE_WAIT_MS);
    *round = NULL;
    if (committer->rounds.count > 0) {
        *round = committer->rounds.items[0];
        committer->rounds.count--;
        for (size_t i = 0; i < committer->rounds.count; i++)
            committer->rounds.items[i] = committer->rounds.items[i + 1];
    }
    bool goes_on = *round != NULL || !committer->is_finishing;
    mutex_unlock(&committer->mutex);
    return goes_on;
}

static void *run(void *argument)
{
    Committer *committer = argument;
    Round *round;

    while (next_round(committer, &round)) {
        if (round != NULL)
            handle_round(committer, round);
        inspection_run(committer->session);
    }
    return NULL;
}

Committer *committer_start(Session *session)
{
    Committer *committer = NEW(Committer);

    committer->session = session;
    committer->verifier = verifier_start(session);
    mutex_init(&committer->mutex);
    condition_init(&committer->changed);
    committer->thread = thread_start("committer", run, committer);
    return committer;
}

void committer_submit(Committer *committer, Round *round)
{
    atomic_fetch_add(&committer->backlog, 1);
    mutex_lock(&committer->mutex);
    LIST_PUSH(&committer->rounds, round);
    condition_broadcast(&committer->changed);
    mutex_unlock(&committer->mutex);
}

size_t committer_backlog(const Committer *committer)
{
    return atomic_load(&committer->backlog);
}

void committer_finish(Committer *committer)
{
    mutex_lock(&committer->mutex);
    committer->is_finishing = true;
    condition_broadcast(&committer->changed);
    mutex_unlock(&committer->mutex);
    thread_join(committer->thread);
    verifier_stop(committer->verifier);
    free(committer->rounds.items);
    condition_destroy(&committer->changed);
    mutex_destroy(&committer->mutex);
    free(committer);
}
