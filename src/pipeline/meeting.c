#include "pipeline/meeting.h"

#include "base/log.h"
#include "base/text.h"
#include "pipeline/aside.h"
#include "pipeline/gaps.h"
#include "pipeline/member.h"
#include "pipeline/naming.h"

typedef struct {
    const Roll *roll;
    char **descriptions; /* NULL for a table that has none to be read */
} Recall;

bool meeting_peek(const Session *session, TableName name, Table **out, Error *err)
{
    bool is_failing = troubles_say_failing(session->troubles, name);
    Errand errand = aside_errand();
    const Errand *before = errand_switch(is_failing ? &errand : errand_current());
    bool is_open = lake_open_table(session->lake, name, TABLE_OWNED, out, err);

    errand_switch(before);
    if (is_open)
        return true;
    *out = NULL;
    return is_failing || err->is_lasting || err->kind == ERROR_NOT_FOUND ||
           err->kind == ERROR_FATAL || err->kind == ERROR_DECISION;
}

static bool read_description(Session *session, void *context, size_t item, Error *err)
{
    const Recall *recall = context;
    Table *table;

    if (!meeting_peek(session, recall->roll->entries.items[item].name, &table, err))
        return false;
    if (table != NULL)
        text_replace(&recall->descriptions[item], table_note(table, NOTE_DESCRIPTION));
    table_close(table);
    return true;
}

bool meeting_recall(Session *session, Roll *roll, Error *err)
{
    size_t count = roll->entries.count;
    Recall recall = {roll, NEW_ARRAY(char *, count)};
    bool ok = session_for_each(session, count, read_description, &recall, err);

    roll->entries.count = 0;
    for (size_t i = 0; i < count; i++) {
        RollEntry entry = roll->entries.items[i];
        SourceDescription description = {.table = recall.descriptions[i]};

        if (description.table == NULL)
            roll_add(&session->unrecalled, &entry);
        else if (source_recall(session->source, description))
            roll->entries.items[roll->entries.count++] = entry;
        free(recall.descriptions[i]);
    }
    free(recall.descriptions);
    checkpoints_adopt(&session->checkpoints, roll);
    return ok;
}

static bool is_listed(const Roll *roll, Slice space, Slice name)
{
    for (size_t i = 0; i < roll->entries.count; i++) {
        const char *label = roll->entries.items[i].label;

        if (strlen(label) > space.size && slice_equal(slice_make(label, space.size), space) &&
            label[space.size] == '.' && slice_is(name, label + space.size + 1))
            return true;
    }
    return false;
}

bool meeting_is_awaited(const Session *session, Slice space, Slice name)
{
    return is_listed(&session->unrecalled, space, name) ||
           is_listed(&session->awaited, space, name);
}

static void warn_of_namesake(const Session *session, const Member *member)
{
    const char *label = member->mirror->label;

    for (size_t i = 0; member->mirror->table == NULL && i < session->copies.count; i++)
        if (text_equal_in_any_case(session->copies.items[i].label, label))
            log_warn("%s begins empty, and is taken for another table than the copy of %s", label,
                     session->copies.items[i].label);
}

/* It would begin empty, or be rebuilt from a log that lacks its rows. */
static bool check_copy(const Session *session, const SourceTable *table, const Member *member,
                       Error *err)
{
    const Mirror *head = member->mirror;

    if (head->stored.copy != NULL || member->failure != NULL ||
        !is_listed(&session->awaited, slice_of_text(table->space), slice_of_text(table->name)))
        return true;
    if (roll_find(&session->awaited, head->name) != NULL) {
        error_set(err, ERROR_DECISION, "the copy of %s was not finished", head->label);
        return error_hint(err, CURE_COPY_AGAIN, head->label);
    }
    error_set(err, ERROR_DECISION, "%s was copied to another table than %s.%s", head->label,
              head->name.space, head->name.name);
    return error_hint(err, "give the --mode and the names that it was copied with, or take that "
                           "copy out of the lake " HOW_TO_TAKE_OUT);
}

static bool check_name_is_free(const Session *session, const Mirror *head, Error *err)
{
    for (size_t i = 0; i < head->index; i++) {
        for (const Mirror *wanted = head; wanted != NULL; wanted = wanted->companion) {
            const Mirror *holder = mirror_named(session->mirrors.items[i], wanted->name);

            if (holder != NULL)
                return naming_refuse_both(holder, wanted, err);
        }
    }
    return true;
}

/* The start has looked only at the positions of the tables that it recalled. */
static bool check_position(const Session *session, const SourceTable *table, Member *member,
                           Error *err)
{
    Mirror *head = member->mirror;

    if (!head->resumes ||
        source_check_position(session->source, table, head->standing.position, err))
        return true;
    if (err->kind != ERROR_GAP)
        return false;
    member_take_gap(member, err);
    mirror_start_afresh(head);
    return true;
}

static bool weigh_gap(const Session *session, const Member *member, Error *err)
{
    if (member->gap == NULL)
        return true;
    *err = *member->gap;
    if (!gaps_may_copy(session, member->mirror))
        return false;
    gaps_warn(err, "that table");
    return true;
}

/* One that cannot be mended fails its first commit too, and is dealt with then. */
static void mend(Mirror *head)
{
    Error err;

    for (Mirror *mirror = head; mirror != NULL; mirror = mirror->companion)
        if (!mirror_make_ready(mirror, &err))
            log_error(LOG_DEBUG, &err);
}

/* A table that does not go on from its position is opened again, and readied, as it restarts. */
static void settle(Session *session, const Member *member, StoredTable *out)
{
    Mirror *head = member->mirror;

    if (member->failure != NULL && !troubles_say_failing(session->troubles, head->name))
        troubles_add(session->troubles, head->name, member->failure);
    *out = member_settle(session, member, &head->arena);
    if (out->description.table != NULL)
        out->description =
            (SourceDescription){.table = arena_text(&head->arena, out->description.table)};
    if (head->is_aside)
        aside_close(session, head);
    else if (head->resumes)
        mend(head);
    else
        mirror_close(head);
}

static Member member_of(const Session *session, Mirror *mirror)
{
    return (Member){.mirror = mirror,
                    .roll = &session->unrecalled,
                    .entry = roll_find(&session->unrecalled, mirror->name)};
}

bool meeting_open(Session *session, const SourceTable *table, StoredTable *out, Error *err)
{
    LakeNames names;

    if (!naming_apply_all(session->config, table, &session->arena, &names, err))
        return false;
    Mirror *mirror = session_add_mirror(session, table->label, names);
    Member head = member_of(session, mirror);
    Member log = {0};

    if (mirror->companion != NULL) {
        log = member_of(session, mirror->companion);
        log.partner = &head;
        head.partner = &log;
    }
    bool ok = check_name_is_free(session, mirror, err) && member_open(session, &head, err) &&
              check_copy(session, table, &head, err) &&
              check_position(session, table, &head, err) && weigh_gap(session, &head, err) &&
              weigh_gap(session, &log, err);

    if (ok) {
        warn_of_namesake(session, &head);
        settle(session, &head, out);
    } else {
        fault_report(&session->fault, err); /* it has no course, so no round may be cut */
    }
    free(head.failure);
    free(head.gap);
    free(log.gap);
    return ok;
}
