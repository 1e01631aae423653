#include "pipeline/committer.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "pipeline/inspection.h"
#include "pipeline/pace.h"
#include "pipeline/round_commit.h"
#include "pipeline/upkeep.h"

enum {
    IDLE_WAIT_MS = 1000,
    TENDING_WAIT_MS = 20,
};

struct Committer {
    Session *session;
    MirrorList current; /* as of the last round */
    size_t park_count;  /* likewise; SIZE_MAX before the first */
    Pace pace;
    Thread thread;
    Mutex mutex;
    Condition changed;
    LIST(Round *) rounds;
    bool is_finishing;
    atomic_size_t backlog;
};

static void conclude_table(Session *session, const RoundTable *table)
{
    HistoryEntry entry = round_history_entry(session, table);

    mirror_note_commit(table->mirror, &table->update);
    if (table->changes.count > 0) {
        history_log(&entry);
        history_settle(&session->history, entry.uuid, table->mirror->change_count);
    }
    if (table->report != NULL)
        log_info("%s", table->report);
}

static void conclude_round(Session *session, const Round *round)
{
    for (size_t i = 0; i < round->tables.count; i++)
        if (round->tables.items[i].is_written)
            conclude_table(session, &round->tables.items[i]);
    atomic_fetch_add(&session->round_count, 1);
    if (round->position == NULL)
        return;
    source_acknowledge(session->source, round->foothold.position);
    char *position = source_abridge(session->source, round->position);

    log_write(round->change_count > 0 ? LOG_INFO : LOG_DEBUG,
              "committed %" PRIu64 " change%s to %zu table%s, up to %s", round->change_count,
              round->change_count == 1 ? "" : "s", round->tables.count,
              round->tables.count == 1 ? "" : "s", position);
    free(position);
}

static void report_failure(Session *session, const Round *round, const CommitPlan *plan,
                           const Error *err)
{
    const TableCommit *commits = plan->commits.items;

    for (size_t i = 0; i < plan->commits.count; i++)
        if (commits[i].is_culprit && commits[i].stage != STAGE_TABLES &&
            commits[i].stage != STAGE_COMPANIONS)
            fault_report(&session->fault, err);
    for (size_t i = 0; i < plan->commits.count; i++)
        for (size_t t = 0; commits[i].is_culprit && t < round->tables.count; t++)
            if (round->tables.items[t].is_written &&
                round->tables.items[t].mirror->table == commits[i].table)
                session_blame_commit(session, round->tables.items[t].mirror, err);
    if (!fault_is_raised(&session->fault))
        fault_report(&session->fault, err);
}

/* Whether a table has a position from it, or may have. */
static bool has_placed_a_table(const Round *round, const CommitPlan *plan)
{
    for (size_t i = 0; i < round->tables.count; i++)
        if (round->tables.items[i].update.position != NULL)
            return commit_plan_has_reached(plan, STAGE_COMPANIONS) ||
                   commit_plan_has_reached(plan, STAGE_TABLES);
    return false;
}

/* Parks get their names before the first round, so the count tells whether one has been given up.
 */
static void remove_unlisted_parks(Committer *committer, const Round *round)
{
    const char *folder = committer->session->park_folder;
    LIST(uint64_t) tokens = {0};

    for (size_t i = 0; i < round->behind.entries.count; i++)
        if (round->behind.entries.items[i].parked.ticket.token != 0)
            LIST_PUSH(&tokens, round->behind.entries.items[i].parked.ticket.token);
    if (folder != NULL && tokens.count != committer->park_count)
        park_remove_others(folder, tokens.items, tokens.count);
    committer->park_count = tokens.count;
    free(tokens.items);
}

static void commit_round(Committer *committer, Round *round)
{
    Session *session = committer->session;
    CommitPlan plan = {0};
    Error err;
    bool ok = round_commit(session, round, &plan, &err);

    if (has_placed_a_table(round, &plan))
        atomic_store(&session->has_committed, true);
    if (ok) {
        conclude_round(session, round);
        remove_unlisted_parks(committer, round);
    } else {
        report_failure(session, round, &plan, &err);
    }
    commit_plan_free(&plan, ok ? NULL : session->store_pool);
    if (ok)
        upkeep_commit(session, round);
}

static void handle_round(Committer *committer, Round *round)
{
    Session *session = committer->session;

    round_wait(round);
    if (!flag_wait(&session->fault.raised, pace_wait_ms(&committer->pace, clock_monotonic_ms()))) {
        int64_t started_ms = clock_monotonic_ms();

        commit_round(committer, round);
        pace_note_commit(&committer->pace, started_ms, clock_monotonic_ms());
    }
    committer->current.count = 0;
    for (size_t i = 0; i < round->current.count; i++)
        LIST_PUSH(&committer->current, round->current.items[i]);
    round_free(round);
    atomic_fetch_sub(&committer->backlog, 1);
    flag_raise(&session->fault.wake);
}

/* Returns false once there will be no more. `*round` is NULL if none came in time. */
static bool next_round(Committer *committer, Round **round)
{
    bool is_tending = atomic_load(&committer->session->is_tending_own_tables);

    mutex_lock(&committer->mutex);
    if (committer->rounds.count == 0 && !committer->is_finishing)
        condition_wait_ms(&committer->changed, &committer->mutex,
                          is_tending ? TENDING_WAIT_MS : IDLE_WAIT_MS);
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

static bool is_finishing(Committer *committer)
{
    mutex_lock(&committer->mutex);
    bool is_so = committer->is_finishing;
    mutex_unlock(&committer->mutex);
    return is_so;
}

static void *run(void *argument)
{
    Committer *committer = argument;
    Round *round;

    while (next_round(committer, &round)) {
        if (round != NULL)
            handle_round(committer, round);
        inspection_run(committer->session, committer->current.items, committer->current.count);
        if (!is_finishing(committer))
            upkeep_tend(committer->session, &committer->current);
    }
    return NULL;
}

Committer *committer_start(Session *session)
{
    Committer *committer = NEW(Committer);

    committer->session = session;
    committer->park_count = SIZE_MAX;
    mutex_init(&committer->mutex);
    condition_init(&committer->changed);
    upkeep_begin(session);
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
    free(committer->current.items);
    free(committer->rounds.items);
    condition_destroy(&committer->changed);
    mutex_destroy(&committer->mutex);
    free(committer);
}
