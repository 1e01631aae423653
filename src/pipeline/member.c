#include "pipeline/member.h"

#include "base/clock.h"
#include "base/text.h"
#include "pipeline/aside.h"
#include "pipeline/gaps.h"
#include "pipeline/requests.h"

#define CAUSE_BEHIND "it has fallen behind"

/* One that follows another source has a gap here, for which a person must ask for the copy. */
static bool check_copy_mode(const Mirror *mirror, CopyMode copy, Error *err)
{
    MirrorState state = mirror->stored.state;

    if (copy == COPY_ONLY && !mirror->stored.is_of_other_source &&
        (state == MIRROR_STREAMING || state == MIRROR_PARTIAL || state == MIRROR_BEHIND)) {
        error_set(err, ERROR_DECISION, "%s follows the stream, and --copy only would end that",
                  mirror->label);
        return error_hint(err, "use --once to bring it up to date, or copy to another warehouse");
    }
    if (copy != COPY_NEVER || (state != MIRROR_COPIED && !mirror_holds_taken_rows(mirror)))
        return true;
    error_set(err, ERROR_DECISION,
              state == MIRROR_COPIED
                  ? "%s was made by --copy only, which keeps no log, so there is a gap after it"
                  : "%s was taken over and not yet copied, so --copy never would empty it",
              mirror->label);
    return error_hint(err, "leave out --copy never: walberg then copies it anew");
}

/* A copy that is handed over has had none of this source's log. */
static const char *position_of(const Session *session, const Mirror *mirror)
{
    return mirror->stored.copy != NULL ? source_nowhere(session->source)
                                       : table_stamp(mirror->table).position;
}

static bool is_at_position(const Session *session, const Mirror *mirror)
{
    const char *position = checkpoints_position(&session->checkpoints);

    return position != NULL && mirror->stored.has_position && !mirror->stored.is_of_other_source &&
           source_covers(session->source, position_of(session, mirror), position);
}

/* For all that we know, if its table is not open. */
static bool has_missed_changes(const Session *session, const Member *member)
{
    return member->entry != NULL && member->entry->is_behind &&
           !is_at_position(session, member->mirror);
}

static bool needs_its_park(const Session *session, const Member *member)
{
    return !member->is_former && has_missed_changes(session, member) &&
           member->entry->parked.ticket.token != 0;
}

/* Whether its position is as far as the pipeline's in all that bears on it. */
static bool is_abreast(const Session *session, const Mirror *mirror)
{
    const Source *source = session->source;
    char *part = source_part(source, source_table(source, mirror->index),
                             checkpoints_position(&session->checkpoints));
    bool is_so = part == NULL || source_covers(source, table_stamp(mirror->table).position, part);

    free(part);
    return is_so;
}

/* A run that leaves a table out takes it out of our publications, but not out of a DBA's, or of a
 * log of all tables. Nor does one that follows it with another table of the lake. */
static bool may_have_been_passed(const Session *session, const Member *member)
{
    const RollEntry *entries = member->roll->entries.items;

    if (member->entry != NULL || checkpoints_position(&session->checkpoints) == NULL ||
        is_at_position(session, member->mirror))
        return false;
    if (session->traits.has_only_log)
        return !is_abreast(session, member->mirror);
    for (size_t i = 0; i < member->roll->entries.count; i++)
        if (text_equal(entries[i].label, member->mirror->label))
            return true;
    return session->traits.logs_all_tables || session->config->publication != NULL;
}

/* Why it needs a copy whether or not it has a gap, or NULL. */
static const char *find_cause(const Session *session, const Member *member)
{
    const Mirror *mirror = member->mirror;
    MirrorState state = mirror->stored.state;

    if (!mirror->stored.has_position || state == MIRROR_RETIRED)
        return mirror->head == mirror ? "it is new" : CAUSE_NEW_LOG;
    if (mirror->stored.copy != NULL)
        return NULL;
    if (state == MIRROR_BEHIND && mirror->stored.cause != NULL)
        return mirror->stored.cause;
    if (state == MIRROR_COPIED)
        return "it was made by --copy only";
    if (mirror->stored.era < session->checkpoints.era)
        return checkpoints_gap(&session->checkpoints);
    if (state == MIRROR_PARTIAL && session->config->copy != COPY_NEVER)
        return "it was begun with --copy never";
    if (state == MIRROR_BEHIND ||
        (has_missed_changes(session, member) && !needs_its_park(session, member)))
        return CAUSE_BEHIND;
    return may_have_been_passed(session, member) ? "it is not in the last checkpoint" : NULL;
}

void member_take_gap(Member *member, const Error *gap)
{
    member->gap = memcpy(NEW(Error), gap, sizeof *gap);
    member->cause = member->gap->message;
}

/* Leaves it with no cause if it can go on from its position. */
static bool judge_member(const Session *session, Member *member, Error *err)
{
    const Mirror *mirror = member->mirror;
    const Trouble *trouble = troubles_find(session->troubles, mirror->name);

    if (!gaps_check_origin(session, mirror, err)) {
        member_take_gap(member, err);
        return true;
    }
    member->cause = find_cause(session, member);
    if (member->cause != NULL)
        return true;
    if (!gaps_check_history(session, mirror, mirror->stored.copy ? NULL : member->entry, err)) {
        member_take_gap(member, err);
    } else if (trouble != NULL && trouble->error.kind == ERROR_DECISION) {
        member->cause = "its changes did not fit its rows";
    } else if (mirror->stored.layout->identity == NULL &&
               requests_concern(session->requests, mirror->head)) {
        member->cause = CAUSE_REQUESTED;
    } else if (mirror->stored.layout->identity == NULL) {
        error_set(err, ERROR_DECISION,
                  "%s no longer fits its table in the lake, whose columns were altered",
                  mirror->label);
        return error_hint(err, CURE_RESYNC, mirror->label);
    }
    return true;
}

static bool open_and_judge(const Session *session, Member *member, Error *err)
{
    Mirror *mirror = member->mirror;

    if (!mirror_open(mirror, session->lake, session->source, session->config, err) ||
        (!member->is_former && !check_copy_mode(mirror, session->config->copy, err)) ||
        !judge_member(session, member, err))
        return false;
    if (member->cause != NULL)
        return true;
    mirror->resumes = mirror->head == mirror;
    mirror->standing =
        (Standing){text_copy(position_of(session, mirror)), table_snapshot_id(mirror->table)};
    mirror->seen_ms = clock_monotonic_ms();
    if (member->entry != NULL && member->entry->recorded.position != NULL) {
        mirror->recorded = (Standing){text_copy(member->entry->recorded.position),
                                      member->entry->recorded.snapshot_id};
        mirror->recorded_in = session->checkpoints.start_number;
    }
    return true;
}

static bool have_same_columns(const Layout *a, const Layout *b)
{
    Error difference;
    bool is_same =
        text_equal(a->identity, b->identity) && schema_match(&a->schema, &b->schema, &difference);

    for (size_t i = 0; is_same && i < a->schema.count; i++)
        is_same = a->schema.fields[i].origin == b->schema.fields[i].origin;
    return is_same;
}

/* For two that could each go on. A replay brings the head up to a log that is ahead, unless it is
 * so by a copy, or by other columns. A source that has only a log sends those again too, and may
 * have no copy to give. */
static const char *find_rift(const Session *session, const Mirror *head, const Mirror *log)
{
    const Source *source = session->source;
    const char *position = head->standing.position;
    const char *last_copy = log->stored.last_copy;

    if (!source_covers(source, log->standing.position, position))
        return "its change log is behind its mirror";
    if (log->stored.copy != NULL &&
        (head->stored.copy == NULL ||
         !text_equal(head->stored.copy->position, log->stored.copy->position)))
        return "its last copy reached only its change log";
    if (session->traits.has_only_log)
        return NULL;
    if (last_copy == NULL || !source_is_position(source, last_copy) ||
        !source_covers(source, position, last_copy))
        return "its last copy reached only its change log";
    if (!have_same_columns(head->stored.layout, log->stored.layout))
        return "a change of its columns reached only its change log";
    return NULL;
}

/* The source numbers new columns as it meets them, which may now be in another order. */
static void forget_origins(Mirror *log)
{
    const Layout *layout = log->stored.layout;

    layout_put(&log->stored.layout, layout_read(&layout->schema, NULL, layout->description, NULL));
}

static void judge_together(const Session *session, Member *member)
{
    Mirror *head = member->mirror;
    Mirror *log = head->companion;

    if (member->cause == NULL)
        member->cause = member->partner->cause;
    if (member->cause == NULL)
        member->cause = find_rift(session, head, log);
    if (member->cause != NULL) {
        mirror_start_afresh(head);
    } else if (!source_covers(session->source, head->standing.position, log->standing.position)) {
        log->floor = arena_text(&log->arena, log->standing.position);
        log_writer_set_floor(log->log_writer, session->source, log->floor);
        if (!have_same_columns(head->stored.layout, log->stored.layout))
            forget_origins(log);
    }
}

/* One of the two would start empty, and so the other would have to. */
static bool check_both_begun(const Session *session, const Mirror *head, Error *err)
{
    const Stored *log = &head->companion->stored;
    bool lacks_log = head->stored.has_position && !log->has_position;

    if (session->config->copy != COPY_NEVER || requests_concern(session->requests, head) ||
        !(lacks_log || (log->copied_at != NULL && !head->stored.has_position)))
        return true;
    error_set(err, ERROR_DECISION,
              "the new %s of %s must begin with a copy, and --copy never rules that out",
              lacks_log ? "change log" : "mirror", head->label);
    return error_hint(err, "leave out --copy never for one run, or go back to the former --mode");
}

static bool open_all(const Session *session, Member *member, Error *err)
{
    if (!open_and_judge(session, member, err))
        return false;
    if (member->partner == NULL)
        return true;
    if (!open_and_judge(session, member->partner, err) ||
        !check_both_begun(session, member->mirror, err))
        return false;
    judge_together(session, member);
    return true;
}

void member_pair(const Session *session, Member *head, Member *log)
{
    mirror_accompany(head->mirror, log->mirror);
    head->partner = log;
    log->partner = head;
    judge_together(session, head);
}

/* A former table may have passed to another pipeline, or be past mending: it is none of ours. */
static bool is_own_failure(const Member *member, const Error *err)
{
    if (err->kind == ERROR_DECISION)
        return member->is_former;
    return err->kind == ERROR_FATAL || err->is_lasting || member->mirror->is_aside;
}

bool member_open(const Session *session, Member *member, Error *err)
{
    Mirror *mirror = member->mirror;

    if (member->is_left)
        return true;
    mirror->is_aside = troubles_say_failing(session->troubles, mirror->name);
    Errand errand = aside_errand();
    const Errand *before = errand_switch(mirror->is_aside ? &errand : errand_current());
    bool ok = open_all(session, member, err);

    errand_switch(before);
    mirror->is_aside |= mirror->resumes && needs_its_park(session, member);
    if (ok || !is_own_failure(member, err))
        return ok;
    mirror_close(mirror);
    mirror_start_afresh(mirror);
    mirror->is_aside = true;
    member->failure = memcpy(NEW(Error), err, sizeof *err);
    member->cause = "its table could not be opened";
    return true;
}

/* Whether it has a change log that is whole up to the pipeline's position, for all that we know. */
static bool is_worth_holding(const Session *session, const Member *member)
{
    const Member *log = member->mirror->is_log ? member : member->partner;

    return log->entry != NULL && !has_missed_changes(session, log) &&
           checkpoints_position(&session->checkpoints) != NULL;
}

/* It goes on only with a park, or by holding. One that is out of reach is taken to be as the source
 * has it now. */
static void set_aside(const Session *session, const Member *member, StoredTable *table)
{
    Mirror *mirror = member->mirror;
    SourceDescription description = table->description;

    if (session->traits.has_only_log) {
        mirror->resumes = true;
        *table = (StoredTable){description, .position = table->position, .has_rows = true,
                               .has_copied_rows = table->has_copied_rows, .copy = table->copy};
        return;
    }
    if (member->failure != NULL)
        description = source_table(session->source, mirror->index)->description;
    else if (table->cause != NULL)
        return;
    if (mirror_log(mirror) != NULL)
        mirror->resumes = is_worth_holding(session, member);
    else if (has_missed_changes(session, member))
        mirror->resumes = needs_its_park(session, member) &&
                          aside_resume(session, mirror, description, &member->entry->parked);
    else
        mirror->resumes =
            !member->is_former && aside_begin(session, mirror, description, member->entry);
    if (mirror->resumes)
        *table = (StoredTable){.description = description};
    else
        table->cause = CAUSE_BEHIND;
}

static const CopiedTable *describe_copy(const Session *session, const Mirror *mirror, Arena *arena)
{
    const Layout *layout = mirror->stored.layout;
    const char *columns = layout->description.columns;
    CopiedTable *copy = ARENA_NEW(arena, CopiedTable);

    *copy = (CopiedTable){mirror->label, *mirror->stored.copy, schema_copy(&layout->schema, arena),
                          arena_optional_text(arena, columns),
                          .is_awaited = roll_find(&session->awaited, mirror->name) != NULL};
    return copy;
}

StoredTable member_settle(const Session *session, const Member *member, Arena *arena)
{
    const Stored *stored = &member->mirror->stored;
    bool has_description = stored->layout != NULL && !member->mirror->is_foreign &&
                           !stored->is_of_other_source && stored->copy == NULL;
    StoredTable table = {
        .description = has_description ? stored->layout->description : (SourceDescription){0},
        .cause = arena_optional_text(arena, member->cause),
        .has_rows = stored->has_position || member->mirror->is_foreign ||
                    mirror_holds_taken_rows(member->mirror),
    };

    table.is_new = !table.has_rows && member->entry == NULL;
    table.has_copied_rows =
        stored->copied_at != NULL && !source_is_position(session->source, stored->copied_at);
    if (stored->layout != NULL && stored->copy != NULL)
        table.copy = describe_copy(session, member->mirror, arena);
    if (has_description && stored->has_position)
        table.position = arena_text(arena, table_stamp(member->mirror->table).position);
    if (has_description && stored->state == MIRROR_RETIRED && stored->cause != NULL)
        table.end_cause = arena_text(arena, stored->cause);
    member->mirror->is_blocked = has_missed_changes(session, member) && member->entry->is_blocked;
    if (member->mirror->is_aside)
        set_aside(session, member, &table);
    return table;
}
