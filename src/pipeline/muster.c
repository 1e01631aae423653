#include "pipeline/muster.h"

#include "base/clock.h"
#include "base/errand.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/aside.h"
#include "pipeline/gaps.h"
#include "pipeline/naming.h"
#include "pipeline/requests.h"

#define CAUSE_BEHIND "it has fallen behind"

/* A mirror while its table is being opened. */
typedef struct {
    Mirror *mirror;
    const RollEntry *entry; /* NULL if the roll has none of its name */
    bool is_left;           /* its name is another's, so it is not opened */
    bool is_former;         /* the source has no table that goes to its name */
    Error *failure;         /* of its own */
    Error *gap;             /* that is its cause */
    const char *cause;
} Member;

typedef LIST(Member) Members;

static int by_name(const void *a, const void *b)
{
    const Mirror *left = (*(Member *const *)a)->mirror;
    const Mirror *right = (*(Member *const *)b)->mirror;
    int order = naming_compare(left->name, right->name);

    return order != 0 ? order : (left->index > right->index) - (left->index < right->index);
}

/* A newcomer to a name is a trouble of its own. If neither table has had the name, the options are
 * wrong. */
static bool share_out_names(Member **sorted, size_t count, Error *err)
{
    for (size_t first = 0, end; first < count; first = end) {
        const Mirror *mirror = sorted[first]->mirror;
        const RollEntry *entry = sorted[first]->entry;
        bool has_holder = false;

        for (end = first;
             end < count && naming_compare(sorted[end]->mirror->name, mirror->name) == 0; end++)
            has_holder |= entry != NULL && text_equal(entry->label, sorted[end]->mirror->label);
        if (end - first > 1 && !has_holder)
            return naming_refuse_both(mirror->label, sorted[first + 1]->mirror->label, mirror->name,
                                      err);
        for (size_t i = first; has_holder && i < end; i++)
            sorted[i]->is_left = !text_equal(entry->label, sorted[i]->mirror->label);
    }
    return true;
}

static bool name_tables(Session *session, const Roll *roll, Members *members, Error *err)
{
    size_t count = source_table_count(session->source);
    Member **sorted = ARENA_ARRAY(&session->arena, Member *, count);

    for (size_t i = 0; i < count; i++) {
        const SourceTable *table = source_table(session->source, i);
        TableName name;
        bool is_allowed = naming_apply(session->config, table, &session->arena, &name, err);

        if (!is_allowed && roll->entries.count == 0)
            return false;
        LIST_PUSH(members, (Member){.mirror = session_add_mirror(session, table->label, name),
                                    .entry = roll_find(roll, name),
                                    .is_left = !is_allowed});
    }
    for (size_t i = 0; i < count; i++)
        sorted[i] = &members->items[i];
    qsort(sorted, count, sizeof(Member *), by_name);
    return share_out_names(sorted, count, err);
}

static void add_formers(Muster *muster, Members *members)
{
    const RollEntry *entries = muster->roll.entries.items;
    bool *is_taken = NEW_ARRAY(bool, muster->roll.entries.count);

    for (size_t i = 0; i < members->count; i++)
        if (members->items[i].entry != NULL)
            is_taken[members->items[i].entry - entries] = true;
    for (size_t i = 0; i < muster->roll.entries.count; i++) {
        if (is_taken[i])
            continue;
        Mirror *mirror = mirror_create(0, entries[i].label, entries[i].name);

        LIST_PUSH(&muster->strays, mirror);
        LIST_PUSH(members, (Member){.mirror = mirror, .entry = &entries[i], .is_former = true});
    }
    free(is_taken);
}

static bool check_copy_mode(const Mirror *mirror, CopyMode copy, Error *err)
{
    MirrorState state = mirror->stored.state;

    if (copy == COPY_ONLY &&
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

static bool is_at_position(const Session *session, const Mirror *mirror)
{
    const char *position = checkpoints_position(&session->checkpoints);

    return position != NULL && mirror->stored.has_position &&
           source_covers(session->source, table_stamp(mirror->table).position, position);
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

/* Why it needs a copy whether or not it has a gap, or NULL. */
static const char *find_cause(const Session *session, const Member *member)
{
    const Mirror *mirror = member->mirror;
    const char *position = checkpoints_position(&session->checkpoints);
    MirrorState state = mirror->stored.state;

    if (!mirror->stored.has_position || state == MIRROR_RETIRED)
        return "it is new";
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
    /* A run that leaves a table out takes it out of our publications, but not out of a DBA's. */
    if (member->entry == NULL && session->config->publication != NULL && position != NULL &&
        !is_at_position(session, mirror))
        return "it is not in the last checkpoint";
    return NULL;
}

static void take_gap(Member *member, const Error *gap)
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
        take_gap(member, err);
        return true;
    }
    member->cause = find_cause(session, member);
    if (member->cause != NULL)
        return true;
    if (!gaps_check_history(session, mirror, member->entry, err)) {
        take_gap(member, err);
    } else if (trouble != NULL && trouble->error.kind == ERROR_DECISION) {
        member->cause = "its changes did not fit its rows";
    } else if (mirror->stored.layout->identity == NULL &&
               requests_concern(session->requests, mirror->name)) {
        member->cause = CAUSE_REQUESTED;
    } else if (mirror->stored.layout->identity == NULL) {
        error_set(err, ERROR_DECISION,
                  "%s no longer fits its table in the lake, whose columns were altered",
                  mirror->label);
        return error_hint(err, CURE_RESYNC, mirror->label);
    }
    return true;
}

static bool open_member(const Session *session, Member *member, Error *err)
{
    Mirror *mirror = member->mirror;

    if (!mirror_open(mirror, session->lake, session->source, session->config, err) ||
        (!member->is_former && !check_copy_mode(mirror, session->config->copy, err)) ||
        !judge_member(session, member, err))
        return false;
    if (member->cause != NULL)
        return true;
    mirror->resumes = true;
    mirror->standing = (Standing){text_copy(table_stamp(mirror->table).position),
                                  table_snapshot_id(mirror->table)};
    mirror->seen_ms = clock_monotonic_ms();
    if (member->entry != NULL && member->entry->recorded.position != NULL)
        mirror->recorded = (Standing){text_copy(member->entry->recorded.position),
                                      member->entry->recorded.snapshot_id};
    return true;
}

/* A former table may have passed to another pipeline, or be past mending: it is none of ours. */
static bool is_own_failure(const Member *member, const Error *err)
{
    if (err->kind == ERROR_DECISION)
        return member->is_former;
    return err->kind == ERROR_FATAL || err->is_lasting || member->mirror->is_aside;
}

/* The others do not wait for a table that is known to fail. */
static bool open_one(Session *session, void *members, size_t item, Error *err)
{
    Member *member = &((Member *)members)[item];
    Mirror *mirror = member->mirror;

    if (member->is_left)
        return true;
    mirror->is_aside = troubles_say_failing(session->troubles, mirror->name);
    Errand errand = {.is_impatient = mirror->is_aside};
    const Errand *before = errand_switch(&errand);
    bool ok = open_member(session, member, err);

    errand_switch(before);
    mirror->is_aside |= mirror->resumes && needs_its_park(session, member);
    if (ok || !is_own_failure(member, err))
        return ok;
    mirror_close(mirror);
    mirror->is_aside = true;
    member->failure = memcpy(NEW(Error), err, sizeof *err);
    member->cause = "its table could not be opened";
    return true;
}

/* A table of another source shows a gap in the log, unless the checkpoints are of this one: then
 * its copy alone was ahead of what a failover kept. A former table needs no mending. */
static bool weigh_gaps(Muster *muster, const Session *session, const Members *members, Error *err)
{
    bool has_position = checkpoints_position(&session->checkpoints) != NULL;

    for (size_t i = 0; i < members->count; i++) {
        const Member *member = &members->items[i];
        const Mirror *mirror = member->mirror;
        bool is_of_log =
            mirror->stored.is_of_other_source && !has_position && session_has_stream(session);

        if (member->gap == NULL ||
            (member->is_former && (!is_of_log || mirror->stored.state == MIRROR_RETIRED)))
            continue;
        if (!gaps_may_copy(session, mirror)) {
            *err = *member->gap;
            return false;
        }
        if (!is_of_log)
            gaps_warn(member->gap, "that table");
        else if (muster->origin_gap == NULL)
            muster->origin_gap = memcpy(ARENA_NEW(&muster->arena, Error), member->gap, sizeof *err);
    }
    return true;
}

/* It goes on only with a park. One that is out of reach is taken to be as the source has it now. */
static void set_aside(const Session *session, const Member *member, StoredTable *table)
{
    Mirror *mirror = member->mirror;
    SourceDescription description = table->description;

    if (member->failure != NULL)
        description = source_table(session->source, mirror->index)->description;
    else if (table->cause != NULL)
        return;
    if (has_missed_changes(session, member))
        mirror->resumes = needs_its_park(session, member) &&
                          aside_resume(session, mirror, description, &member->entry->parked);
    else
        mirror->resumes =
            !member->is_former && aside_begin(session, mirror, description, member->entry);
    if (mirror->resumes)
        *table = (StoredTable){description, NULL};
    else
        table->cause = CAUSE_BEHIND;
}

static void take_member(Muster *muster, const Session *session, const Member *member)
{
    const Stored *stored = &member->mirror->stored;
    bool has_description =
        stored->layout != NULL && !member->mirror->is_foreign && !stored->is_of_other_source;
    StoredTable table = {has_description ? stored->layout->description : (SourceDescription){0},
                         member->cause ? arena_text(&muster->arena, member->cause) : NULL};

    if (member->mirror->is_aside)
        set_aside(session, member, &table);
    LIST_PUSH(&muster->tables, table);
    muster->has_positions |=
        (member->failure != NULL && member->entry != NULL) ||
        (stored->has_position && stored->state != MIRROR_COPIED && stored->state != MIRROR_RETIRED);
}

/* One that the source takes up becomes a mirror of the session, and any other stays a stray. */
static bool take_former(Muster *muster, Session *session, const Member *member, Mirror **stray,
                        Error *err)
{
    Mirror *mirror = member->mirror;
    bool is_added;

    if (mirror->table == NULL || mirror->is_foreign || mirror->stored.state == MIRROR_RETIRED) {
        if (member->failure != NULL)
            log_error(LOG_DEBUG, member->failure);
        mirror_close(mirror);
        return true;
    }
    if (!source_add_former(session->source, mirror->stored.layout->description, &is_added, err))
        return error_wrap(err, "cannot go on with %s", mirror->label);
    if (is_added) {
        mirror->index = session->mirrors.count;
        LIST_PUSH(&session->mirrors, mirror);
        take_member(muster, session, member);
        *stray = NULL;
    }
    return true;
}

static bool take_members(Muster *muster, Session *session, const Members *members, Error *err)
{
    size_t count = session->mirrors.count;

    muster->present_count = count;
    for (size_t i = 0; i < count; i++)
        take_member(muster, session, &members->items[i]);
    for (size_t i = count; i < members->count; i++)
        if (!take_former(muster, session, &members->items[i], &muster->strays.items[i - count],
                         err))
            return false;
    for (size_t i = 0; i < count; i++) {
        const Member *member = &members->items[i];

        if (member->failure == NULL)
            continue;
        *err = *member->failure;
        if (!muster->has_positions || !checkpoints_have_begun(&session->checkpoints))
            return false;
        if (!troubles_say_failing(session->troubles, member->mirror->name))
            troubles_add(session->troubles, member->mirror->name, err);
    }
    return true;
}

bool muster_run(Muster *muster, Session *session, Error *err)
{
    Members members = {0};
    bool ok = naming_check_system(err) &&
              (!session_has_stream(session) ||
               checkpoints_read_roll(&session->checkpoints, &muster->roll, err)) &&
              name_tables(session, &muster->roll, &members, err);

    if (ok)
        add_formers(muster, &members);
    aside_find_folder(session);
    ok = ok && session_for_each(session, members.count, open_one, members.items, err) &&
         weigh_gaps(muster, session, &members, err) && take_members(muster, session, &members, err);
    for (size_t i = 0; i < members.count; i++) {
        free(members.items[i].failure);
        free(members.items[i].gap);
    }
    free(members.items);
    return ok;
}

void muster_start_over(Muster *muster, Session *session, const Error *gap)
{
    muster->gap = arena_text(&muster->arena, gap->message);
    for (size_t i = 0; i < session->mirrors.count; i++) {
        Mirror *mirror = session->mirrors.items[i];

        if (mirror->resumes)
            muster->tables.items[i].cause = muster->gap;
        mirror->resumes = false;
        text_replace(&mirror->standing.position, NULL);
        text_replace(&mirror->recorded.position, NULL);
    }
}

void muster_free(Muster *muster)
{
    for (size_t i = 0; i < muster->strays.count; i++)
        if (muster->strays.items[i] != NULL)
            mirror_free(muster->strays.items[i]);
    free(muster->strays.items);
    free(muster->tables.items);
    roll_free(&muster->roll);
    arena_free(&muster->arena);
}
