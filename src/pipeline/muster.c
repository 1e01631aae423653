#include "pipeline/muster.h"

#include "base/log.h"
#include "base/text.h"
#include "pipeline/aside.h"
#include "pipeline/gaps.h"
#include "pipeline/member.h"
#include "pipeline/naming.h"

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

static bool open_one(Session *session, void *members, size_t item, Error *err)
{
    return member_open(session, &((Member *)members)[item], err);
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

static void take_member(Muster *muster, const Session *session, const Member *member)
{
    const Stored *stored = &member->mirror->stored;
    const RollEntry *entry = member->entry;

    LIST_PUSH(&muster->tables, member_settle(session, member, &muster->arena));
    muster->has_positions |=
        (member->failure != NULL && entry != NULL &&
         (entry->is_behind || entry->recorded.position != NULL)) ||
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

    CHECK(count <= members->count);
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
