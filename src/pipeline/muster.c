#include "pipeline/muster.h"

#include "base/log.h"
#include "base/text.h"
#include "pipeline/aside.h"
#include "pipeline/gaps.h"
#include "pipeline/handover.h"
#include "pipeline/meeting.h"
#include "pipeline/member.h"
#include "pipeline/naming.h"

typedef LIST(Member *) Members; /* of heads */

static int by_name(const void *a, const void *b)
{
    const Mirror *left = (*(Member *const *)a)->mirror;
    const Mirror *right = (*(Member *const *)b)->mirror;
    int order = naming_compare(left->name, right->name);

    return order != 0 ? order : (left->index > right->index) - (left->index < right->index);
}

static bool has_had_name(const Member *member)
{
    return member != NULL && member->entry != NULL &&
           text_equal(member->entry->label, member->mirror->label);
}

/* A newcomer to a name is a trouble of its own. If neither table has had the name, the options are
 * wrong. So they are if a table that was followed is to get a mirror or a log that is in the way.
 */
static bool share_out_name(Member **rivals, size_t count, Error *err)
{
    const Member *holder = NULL;

    for (size_t i = 0; i < count; i++)
        if (has_had_name(rivals[i]))
            holder = rivals[i];
    if (holder == NULL)
        return count == 1 || naming_refuse_both(rivals[0]->mirror, rivals[1]->mirror, err);
    for (size_t i = 0; i < count; i++) {
        if (has_had_name(rivals[i]))
            continue;
        if (has_had_name(rivals[i]->partner))
            return naming_refuse_both(holder->mirror, rivals[i]->mirror, err);
        rivals[i]->is_left = true;
        if (rivals[i]->partner != NULL)
            rivals[i]->partner->is_left = true;
    }
    return true;
}

static bool share_out_names(const Members *members, Arena *arena, Error *err)
{
    Member **sorted = ARENA_ARRAY(arena, Member *, 2 * members->count);
    size_t count = 0;

    for (size_t i = 0; i < members->count; i++) {
        sorted[count++] = members->items[i];
        if (members->items[i]->partner != NULL)
            sorted[count++] = members->items[i]->partner;
    }
    qsort(sorted, count, sizeof(Member *), by_name);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               naming_compare(sorted[end]->mirror->name, sorted[first]->mirror->name) == 0)
            end++;
        if (!share_out_name(sorted + first, end - first, err))
            return false;
    }
    return true;
}

static Member *create_member(Muster *muster, Mirror *mirror)
{
    Member *member = ARENA_NEW(&muster->arena, Member);

    *member = (Member){
        .mirror = mirror, .roll = &muster->roll, .entry = roll_find(&muster->roll, mirror->name)};
    if (mirror->companion != NULL) {
        member->partner = create_member(muster, mirror->companion);
        member->partner->partner = member;
    }
    return member;
}

static bool name_tables(Muster *muster, Session *session, Members *members, Error *err)
{
    for (size_t i = 0; i < source_table_count(session->source); i++) {
        const SourceTable *table = source_table(session->source, i);
        LakeNames names;
        bool is_allowed = naming_apply_all(session->config, table, &session->arena, &names, err);

        if (!is_allowed && muster->roll.entries.count == 0)
            return false;
        Member *member = create_member(muster, session_add_mirror(session, table->label, names));

        member->is_left = !is_allowed;
        LIST_PUSH(members, member);
    }
    return share_out_names(members, &muster->arena, err);
}

static void add_formers(Muster *muster, Members *members)
{
    const RollEntry *entries = muster->roll.entries.items;
    bool *is_taken = NEW_ARRAY(bool, muster->roll.entries.count);

    for (size_t i = 0; i < members->count; i++) {
        const Member *both[] = {members->items[i], members->items[i]->partner};

        for (size_t at = 0; at < COUNT_OF(both); at++)
            if (both[at] != NULL && both[at]->entry != NULL)
                is_taken[both[at]->entry - entries] = true;
    }
    for (size_t i = 0; i < muster->roll.entries.count; i++) {
        if (is_taken[i])
            continue;
        Member *member = create_member(
            muster, mirror_create(0, entries[i].label, (LakeNames){.mirror = entries[i].name}));

        member->mirror->takes_any_kind = true;
        member->is_former = true;
        LIST_PUSH(&muster->strays, member->mirror);
        LIST_PUSH(members, member);
    }
    free(is_taken);
}

static bool open_one(Session *session, void *members, size_t item, Error *err)
{
    return member_open(session, ((Member **)members)[item], err);
}

/* A table of another source shows a gap in the log, unless the checkpoints are of this one: then
 * its copy alone was ahead of what a failover kept. A former table needs no mending. */
static bool weigh_gap(Muster *muster, const Session *session, const Member *member, Error *err)
{
    if (member == NULL || member->gap == NULL)
        return true;
    const Mirror *mirror = member->mirror;
    bool is_of_log = mirror->stored.is_of_other_source && session_has_stream(session) &&
                     checkpoints_position(&session->checkpoints) == NULL;

    if (member->is_former && (!is_of_log || mirror->stored.state == MIRROR_RETIRED))
        return true;
    if (!gaps_may_copy(session, mirror)) {
        *err = *member->gap;
        return false;
    }
    if (!is_of_log)
        gaps_warn(member->gap, "that table");
    else if (muster->origin_gap == NULL)
        muster->origin_gap = memcpy(ARENA_NEW(&muster->arena, Error), member->gap, sizeof *err);
    return true;
}

static bool weigh_gaps(Muster *muster, const Session *session, const Members *members, Error *err)
{
    for (size_t i = 0; i < members->count; i++)
        if (!weigh_gap(muster, session, members->items[i], err) ||
            !weigh_gap(muster, session, members->items[i]->partner, err))
            return false;
    return true;
}

/* With a new name or mode, unless a person has taken its own table out of the lake. */
static bool succeeds_another(const Session *session, const Member *member)
{
    const Roll *roll = member->roll;

    for (size_t i = 0; i < roll->entries.count; i++)
        if (roll->entries.items[i].recorded.position != NULL &&
            text_equal(roll->entries.items[i].label, member->mirror->label))
            return roll_find(&session->unrecalled, member->mirror->name) == NULL;
    return false;
}

static void take_member(Muster *muster, const Session *session, const Member *member)
{
    const RollEntry *entry = member->entry;
    StoredTable table = member_settle(session, member, &muster->arena);

    table.has_rows = table.has_rows || succeeds_another(session, member);
    LIST_PUSH(&muster->tables, table);
    muster->has_positions |= member->failure != NULL && entry != NULL &&
                             (entry->is_behind || entry->recorded.position != NULL);
    for (const Mirror *mirror = member->mirror; mirror != NULL; mirror = mirror->companion)
        muster->has_positions |= mirror->stored.has_position &&
                                 mirror->stored.state != MIRROR_COPIED &&
                                 mirror->stored.state != MIRROR_RETIRED;
}

static bool is_ours_still(const Mirror *former)
{
    return former != NULL && former->table != NULL && !former->is_foreign &&
           former->stored.state != MIRROR_RETIRED;
}

/* Each former log joins the former mirror of its table, if there is one. `formers` are in the order
 * of the strays. */
static void pair_formers(Muster *muster, const Session *session, Member *const *formers)
{
    Mirror **strays = muster->strays.items;

    for (size_t log = 0; log < muster->strays.count; log++) {
        for (size_t i = 0;
             is_ours_still(strays[log]) && strays[log]->is_log && i < muster->strays.count; i++) {
            if (!is_ours_still(strays[i]) || mirror_log(strays[i]) != NULL ||
                !text_equal(strays[i]->label, strays[log]->label))
                continue;
            member_pair(session, formers[i], formers[log]);
            strays[log] = NULL;
        }
    }
}

/* One that the source takes up becomes a mirror of the session, and any other stays a stray. */
static bool take_former(Muster *muster, Session *session, const Member *member, Mirror **stray,
                        Error *err)
{
    Mirror *mirror = *stray;
    bool is_added;

    if (mirror == NULL)
        return true;
    if (!is_ours_still(mirror)) {
        if (member->failure != NULL)
            log_error(LOG_DEBUG, member->failure);
        mirror_close(mirror);
        return true;
    }
    if (!source_add_former(session->source, mirror->stored.layout->description, &is_added, err))
        return error_wrap(err, "cannot go on with %s", mirror->label);
    if (is_added) {
        mirror_set_index(mirror, session->mirrors.count);
        LIST_PUSH(&session->mirrors, mirror);
        take_member(muster, session, member);
        *stray = NULL;
    }
    return true;
}

static bool take_members(Muster *muster, Session *session, const Members *members, Error *err)
{
    size_t count = session->mirrors.count;

    CHECK(count <= members->count);
    muster->present_count = count;
    for (size_t i = 0; i < count; i++)
        take_member(muster, session, members->items[i]);
    if (count < members->count)
        pair_formers(muster, session, members->items + count);
    for (size_t i = count; i < members->count; i++)
        if (!take_former(muster, session, members->items[i], &muster->strays.items[i - count], err))
            return false;
    for (size_t i = 0; i < count; i++) {
        const Member *member = members->items[i];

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
              (!session->traits.has_only_log ||
               (meeting_recall(session, &muster->roll, err) && handover_recall(session, err))) &&
              name_tables(muster, session, &members, err);

    if (ok)
        add_formers(muster, &members);
    aside_find_folder(session);
    ok = ok && session_for_each(session, members.count, open_one, members.items, err) &&
         weigh_gaps(muster, session, &members, err) && take_members(muster, session, &members, err);
    for (size_t i = 0; i < members.count; i++) {
        const Member *member = members.items[i];

        free(member->failure);
        free(member->gap);
        if (member->partner != NULL && !member->is_former)
            free(member->partner->gap);
    }
    free(members.items);
    return ok;
}

void muster_start_over(Muster *muster, Session *session, const Error *gap)
{
    muster->gap = arena_text(&muster->arena, gap->message);
    for (size_t i = 0; i < session->mirrors.count; i++) {
        if (session->mirrors.items[i]->resumes)
            muster->tables.items[i].cause = muster->gap;
        mirror_start_afresh(session->mirrors.items[i]);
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
