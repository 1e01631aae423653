/* A process that has the pipeline to itself makes one plan of all, which an atomic catalog takes in
 * one request. Where it may have peers, they write the same stamps of walberg's own tables. Each of
 * those then has a commit of its own, which is planned again whenever a peer was first. */
#include "pipeline/round_commit.h"

#include "base/random.h"

enum {
    JOINT_TRIES_MAX = 30,
    BACKOFF_FIRST_MS = 2,
    BACKOFF_MOST_MS = 500,
};

typedef struct {
    Session *session;
    Round *round;
    const Standing *standings;
} Work;

/* `plan` is empty, or has the last try. */
typedef bool Planner(const Work *work, CommitPlan *plan, Error *err);

HistoryEntry round_history_entry(const Session *session, const RoundTable *table)
{
    const Mirror *mirror = table->mirror;
    HistoryEntry entry = {.label = mirror->label, .name = mirror->name, .changes = &table->changes};

    if (table->is_written) {
        entry.uuid = table_uuid(mirror->table);
        entry.first_number = mirror->change_count;
    } else if (table->is_failing) {
        entry.first_number = session->checkpoints.last_number;
    }
    return entry;
}

static bool plan_history(const Work *work, CommitPlan *plan, Error *err)
{
    Session *session = work->session;
    const Round *round = work->round;
    HistoryEntry *entries = ARENA_ARRAY(&plan->arena, HistoryEntry, round->tables.count);
    size_t count = 0;

    for (size_t i = 0; i < round->tables.count; i++)
        if (round->tables.items[i].changes.count > 0)
            entries[count++] = round_history_entry(session, &round->tables.items[i]);
    return count == 0 || history_plan(&session->history, entries, count, plan, err);
}

static size_t rank_of(const Mirror *mirror)
{
    return 2 * mirror->index + (mirror->head != mirror);
}

/* Both of the round's lists are in the order of the tables, with a companion after its head. */
static const Standing *list_standings(const Round *round, Arena *arena)
{
    Standing *standings = ARENA_ARRAY(arena, Standing, round->current.count);
    const RoundTable *table = round->tables.items;
    size_t left = round->tables.count;

    for (size_t i = 0; i < round->current.count; i++) {
        const Mirror *mirror = round->current.items[i];

        for (; left > 0 && rank_of(table->mirror) < rank_of(mirror); left--)
            table++;
        standings[i] = mirror->standing;
        if (left > 0 && table->mirror == mirror && table->is_written)
            standings[i] = (Standing){arena_text(arena, table->update.position),
                                      table_snapshot_id_after(mirror->table, table->delta)};
    }
    return standings;
}

static void plan_tables(const Session *session, Round *round, Stage stage, CommitPlan *plan)
{
    for (size_t i = 0; i < round->tables.count; i++) {
        RoundTable *table = &round->tables.items[i];

        if (!table->is_written || mirror_stage(table->mirror) != stage)
            continue;
        mirror_plan(table->mirror, session->source, table->delta, &table->update, plan);
        table->delta = NULL;
    }
}

static bool plan_quarantine(const Work *work, CommitPlan *plan, Error *err)
{
    return quarantine_plan(&work->session->quarantine, &work->round->quarantined,
                           work->round->examined, plan, err);
}

static bool plan_checkpoint(const Work *work, CommitPlan *plan, Error *err)
{
    return checkpoints_plan(&work->session->checkpoints, work->round, work->standings, plan, err);
}

static bool replan_history(const Work *work, CommitPlan *plan, Error *err)
{
    commit_plan_clear(plan);
    return history_reread(&work->session->history, err) && plan_history(work, plan, err);
}

static bool replan_checkpoint(const Work *work, CommitPlan *plan, Error *err)
{
    commit_plan_clear(plan);
    return plan_checkpoint(work, plan, err);
}

static bool is_worth_another_try(const CommitPlan *plan, const Error *err)
{
    return err->kind == ERROR_RETRY && !err->is_lasting && !plan->commits.items[0].may_be_made;
}

static bool commit_jointly(const Work *work, Table *table, Planner *planner, Error *err)
{
    Session *session = work->session;
    bool is_stale = source_has_peers(session->source);
    CommitPlan plan = {0};
    bool ok = false;

    for (unsigned tries = 1; (!is_stale || table_refresh(table, err)) && planner(work, &plan, err);
         tries++) {
        ok = commit_plan_run(&plan, session->lake, err);
        if (ok || !is_worth_another_try(&plan, err) || tries == JOINT_TRIES_MAX ||
            flag_wait(&session->fault.raised,
                      random_backoff_ms(tries, BACKOFF_FIRST_MS, BACKOFF_MOST_MS)))
            break;
        is_stale = true;
    }
    commit_plan_free(&plan, NULL);
    return ok;
}

static void note_quarantined(Session *session, uint64_t count)
{
    quarantine_note_commit(&session->quarantine);
    quarantine_warn(&session->quarantine, count, session->traits.has_only_log);
}

static bool has_history(const Round *round)
{
    for (size_t i = 0; i < round->tables.count; i++)
        if (round->tables.items[i].changes.count > 0)
            return true;
    return false;
}

static bool commit_among_peers(const Work *work, CommitPlan *plan, Error *err)
{
    Session *session = work->session;
    uint64_t quarantined_count = work->round->quarantined.count;

    if (quarantined_count > 0) {
        if (!commit_jointly(work, session->quarantine.table, plan_quarantine, err))
            return false;
        note_quarantined(session, quarantined_count);
    }
    if (has_history(work->round) &&
        !commit_jointly(work, session->history.table, replan_history, err))
        return false;
    plan_tables(session, work->round, STAGE_COMPANIONS, plan);
    plan_tables(session, work->round, STAGE_TABLES, plan);
    return commit_plan_run(plan, session->lake, err) &&
           commit_jointly(work, session->checkpoints.table, replan_checkpoint, err);
}

static bool commit_alone(const Work *work, CommitPlan *plan, Error *err)
{
    Session *session = work->session;
    uint64_t quarantined_count = work->round->quarantined.count;
    bool has_stream = work->round->position != NULL;

    if (!plan_quarantine(work, plan, err) || (has_stream && !plan_history(work, plan, err)))
        return false;
    plan_tables(session, work->round, STAGE_COMPANIONS, plan);
    plan_tables(session, work->round, STAGE_TABLES, plan);
    bool ok = (!has_stream || plan_checkpoint(work, plan, err)) &&
              commit_plan_run(plan, session->lake, err);

    if (quarantined_count > 0 && commit_plan_has_reached(plan, STAGE_QUARANTINE))
        note_quarantined(session, quarantined_count);
    return ok;
}

bool round_commit(Session *session, Round *round, CommitPlan *plan, Error *err)
{
    Work work = {session, round, list_standings(round, &plan->arena)};

    if (!(session->traits.is_shared ? commit_among_peers : commit_alone)(&work, plan, err))
        return false;
    if (round->position != NULL)
        checkpoints_note_commit(&session->checkpoints, round);
    return true;
}
