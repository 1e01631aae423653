#include "pipeline/upkeep.h"

#include "base/log.h"
#include "lake/upkeep.h"
#include "pipeline/expiry.h"

UpkeepState upkeep_state(const Courses *courses)
{
    const Session *session = courses->session;
    UpkeepState state = {.is_under_way = atomic_load(&session->is_tending_own_tables),
                         .wants_round = atomic_load(&session->has_compacted)};

    /* The committer learns of the tables from a round. */
    state.wants_round |=
        atomic_load(&session->is_removing) && atomic_load(&session->round_count) == 0;
    for (size_t i = 0; session->config->is_maintained && i < courses->list.count; i++) {
        const Course *course = courses->list.items[i];

        if (!course_follows(course))
            continue;
        for (const Mirror *mirror = course->mirror; mirror != NULL; mirror = mirror->companion) {
            state.is_under_way |= table_upkeep_is_under_way(mirror->table);
            state.wants_round |= table_upkeep_has_result(mirror->table);
        }
    }
    return state;
}

/* The list is complete before the first job, so its entries stay where they are. */
void upkeep_seal(Encoder *encoder, Round *round)
{
    for (size_t i = 0; i < round->current.count; i++)
        if (table_upkeep_has_result(round->current.items[i]->table))
            LIST_PUSH(&round->upkeep, (RoundUpkeep){.mirror = round->current.items[i]});
    for (size_t i = 0; i < round->upkeep.count; i++)
        encoder_seal_upkeep(encoder, round, &round->upkeep.items[i]);
}

static void blame(Session *session, const MirrorList *mirrors, const CommitPlan *plan, Error *err)
{
    error_wrap(err, "committing a compaction");
    for (size_t i = 0; i < mirrors->count; i++)
        if (plan->commits.items[i].is_culprit)
            session_blame_commit(session, mirrors->items[i], err);
    if (!fault_is_raised(&session->fault))
        fault_report(&session->fault, err);
}

/* The rows are the same, so the round's checkpoint holds. The next one names the new snapshots. */
void upkeep_commit(Session *session, Round *round)
{
    MirrorList mirrors = {0};
    CommitPlan plan = {0};
    Error err;

    atomic_store(&session->has_compacted, false);
    for (size_t i = 0; i < round->upkeep.count; i++) {
        RoundUpkeep *upkeep = &round->upkeep.items[i];
        Stamp stamp = table_stamp(upkeep->mirror->table);

        if (upkeep->delta == NULL)
            continue;
        commit_plan_add(&plan, STAGE_TABLES, upkeep->mirror->table, upkeep->delta,
                        &(StampUpdate){.position = stamp.position, .source = stamp.source});
        LIST_PUSH(&mirrors, upkeep->mirror);
        upkeep->delta = NULL;
    }
    bool ok = commit_plan_run(&plan, session->lake, &err);

    for (size_t i = 0; ok && i < mirrors.count; i++) {
        mirror_note_commit(mirrors.items[i], &(MirrorUpdate){0});
        log_debug("compacted files of %s", mirrors.items[i]->label);
        atomic_store(&session->has_compacted, true);
    }
    if (!ok)
        blame(session, &mirrors, &plan, &err);
    commit_plan_free(&plan, ok ? NULL : session->store_pool);
    free(mirrors.items);
}

/* Whatever keeps it from a commit to these, the next round meets too, and deals with. */
static bool tend_own_tables(Session *session)
{
    Table *tables[] = {session->checkpoints.table, session->quarantine.table,
                       session->history.table};
    bool is_under_way = false;
    Error err;

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (tables[i] == NULL)
            continue;
        if (!table_commit_upkeep(tables[i], &err)) {
            error_wrap(&err, "compacting %s", table_location(tables[i]));
            log_error(err.kind == ERROR_FATAL ? LOG_WARN : LOG_DEBUG, &err);
        }
        table_tend(tables[i]);
        is_under_way |= table_upkeep_is_under_way(tables[i]);
    }
    return is_under_way;
}

void upkeep_tend(Session *session, const MirrorList *current)
{
    if (!session->config->is_maintained || !session_has_stream(session) ||
        fault_is_raised(&session->fault))
        return;
    bool has_begun = atomic_load(&session->round_count) == 0 && atomic_load(&session->is_removing);
    bool is_removing = expiry_tend(session, current) || has_begun;

    for (size_t i = 0; i < current->count; i++)
        table_tend(current->items[i]->table);
    atomic_store(&session->is_removing, is_removing);
    atomic_store(&session->is_tending_own_tables, tend_own_tables(session) || is_removing);
}

void upkeep_begin(Session *session)
{
    MirrorList resuming = {0};

    for (size_t i = 0; i < session->mirrors.count; i++) {
        Mirror *mirror = session->mirrors.items[i];

        if (mirror->resumes && !mirror->is_aside && mirror->table != NULL)
            mirror_list_add(&resuming, mirror);
    }
    upkeep_tend(session, &resuming);
    free(resuming.items);
}
