#include "pipeline/handover.h"

#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/meeting.h"
#include "pipeline/mirror_notes.h"

/* A pipeline that streams from this database would be fenced by the commit, and needs no list. */
bool handover_offer(Session *session, Error *err)
{
    Checkpoints *checkpoints = &session->checkpoints;
    Roll roll = {0};

    if (checkpoints_position(checkpoints) != NULL)
        return true;
    for (size_t i = 0; i < session->mirrors.count; i++) {
        const Mirror *head = session->mirrors.items[i];

        roll_add(&roll, &(RollEntry){.label = head->label, .name = head->name});
    }
    bool ok = checkpoints_read_copies(checkpoints, &roll, err) &&
              checkpoints_store_copies(checkpoints, session->lake, &roll, err);

    roll_free(&roll);
    return ok;
}

/* What has become of a table of the list. */
typedef struct {
    const RollEntry *entry;
    bool still_waits;
    const CopyRecord *record; /* NULL if its copy is unfinished, or out of reach */
    Arena arena;
} Finding;

static bool has_gone_on(const Session *session, const Table *table)
{
    Stamp stamp = table_stamp(table);
    MirrorState state;

    return !text_equal(stamp.owner, session->config->name) ||
           (stamp.source != NULL && source_continues(session->source, stamp.source, NULL)) ||
           (mirror_state_parse(table_note(table, NOTE_STATE), &state) &&
            (mirror_state_follows(state) || state == MIRROR_RETIRED));
}

static bool look_at(Session *session, void *findings, size_t item, Error *err)
{
    Finding *finding = (Finding *)findings + item;
    const Selection *selection = &session->config->selection;
    const char *label = finding->entry->label;
    Table *table;

    if (!selection_includes(selection, label) || selection_excludes(selection, label))
        return true;
    if (!meeting_peek(session, finding->entry->name, &table, err))
        return false;
    if (table == NULL) {
        finding->still_waits = err->kind != ERROR_NOT_FOUND;
        return true;
    }
    finding->still_waits = !has_gone_on(session, table);
    finding->record = mirror_notes_read_copy(table, &finding->arena);
    table_close(table);
    return true;
}

static void await(Session *session, const Finding *finding)
{
    Arena *arena = &session->arena;

    roll_add(&session->awaited, finding->entry);
    if (finding->record != NULL)
        LIST_PUSH(&session->copies,
                  (CopiedTable){arena_text(arena, finding->entry->label),
                                .record = copy_record_keep(finding->record, arena)});
}

bool handover_recall(Session *session, Error *err)
{
    Roll roll = {0};
    bool ok = checkpoints_read_copies(&session->checkpoints, &roll, err);
    size_t count = roll.entries.count;
    Finding *findings = NEW_ARRAY(Finding, count);

    for (size_t i = 0; i < count; i++)
        findings[i].entry = &roll.entries.items[i];
    ok = ok && session_for_each(session, count, look_at, findings, err);
    for (size_t i = 0; i < count; i++) {
        if (ok && findings[i].still_waits)
            await(session, &findings[i]);
        arena_free(&findings[i].arena);
    }
    free(findings);
    roll_free(&roll);
    return ok;
}

bool handover_store(Session *session, Error *err)
{
    size_t count = session->copies.count;

    if (count == 1)
        log_info("the copy of %s goes on at its first message", session->copies.items->label);
    else if (count > 1)
        log_info("the copies of %s and %zu more each go on at their first message",
                 session->copies.items->label, count - 1);
    return checkpoints_store_copies(&session->checkpoints, session->lake, &session->awaited, err);
}
