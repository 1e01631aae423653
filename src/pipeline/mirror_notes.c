#include "pipeline/mirror_notes.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/source_columns.h"
#include "pipeline/log_schema.h"

#define NOTE_BLOCKED "blocked"
#define NOTE_CHANGE_COUNT "schema-changes"
#define NOTE_COPY "copy"
#define NOTE_LAST_COPY "last-copy"
#define NOTE_NEXT_SEQ "next-seq"
#define NOTE_RESUMES_AS "resumes-as"

static const char *const state_names[] = {
    [MIRROR_COPYING] = STATE_COPYING, [MIRROR_STREAMING] = "streaming",
    [MIRROR_PARTIAL] = "partial",     [MIRROR_COPIED] = STATE_COPIED,
    [MIRROR_BEHIND] = STATE_BEHIND,   [MIRROR_RETIRED] = STATE_RETIRED,
};

bool mirror_state_parse(const char *name, MirrorState *out)
{
    for (size_t state = 0; state < COUNT_OF(state_names); state++) {
        *out = (MirrorState)state;
        if (text_equal(name, state_names[state]))
            return true;
    }
    return false;
}

static int64_t read_count(const Table *table, const char *note)
{
    const char *text = table_note(table, note);
    int64_t count;

    return text != NULL && text_to_int64(text, &count) && count < INT64_MAX / 2 ? count : 0;
}

/* The numbers of another source's tables and columns mean nothing here, so those go by name. */
void mirror_notes_read(Mirror *mirror)
{
    const Table *table = mirror->table;
    const char *fields = mirror->stored.is_of_other_source ? NULL : table_note(table, NOTE_FIELDS);
    Arena arena = {0};
    Schema schema = mirror->is_log
                        ? log_schema_read(table_schema(table), table_note(table, NOTE_LOG), &arena)
                        : *table_schema(table);

    mirror->stored.layout = layout_read(&schema, mirror->is_log ? NULL : table_arrangement(table),
                                        (SourceDescription){table_note(table, NOTE_DESCRIPTION),
                                                            table_note(table, NOTE_SOURCE_COLUMNS)},
                                        fields);
    arena_free(&arena);
    if (mirror->is_log)
        mirror->log_writer = log_writer_create(mirror->table, read_count(table, NOTE_NEXT_SEQ));
    text_replace(&mirror->stored.last_copy, table_note(table, NOTE_LAST_COPY));
    text_replace(&mirror->stored.cause, table_note(table, NOTE_CAUSE));
    text_replace(&mirror->stored.copied_at, table_note(table, NOTE_COPIED_AT));
    mirror->stored.is_blocked = table_note(table, NOTE_BLOCKED) != NULL;
    mirror->stored.era = read_count(table, NOTE_ERA);
    mirror->change_count = read_count(table, NOTE_CHANGE_COUNT);
}

/* With no record of that copy, all that is known is that it has ended. */
const CopyRecord *mirror_notes_read_copy(const Table *table, Arena *arena)
{
    const char *position = table_stamp(table).position;

    if (position == NULL || !text_equal(table_note(table, NOTE_STATE), STATE_COPIED))
        return NULL;
    CopyRecord *record = ARENA_NEW(arena, CopyRecord);

    if (!copy_record_parse(table_note(table, NOTE_COPY), arena, record) ||
        !text_equal(record->position, position))
        *record = (CopyRecord){arena_text(arena, position), .ended_ms = clock_wall_us() / 1000};
    return record;
}

bool mirror_notes_read_state(Mirror *mirror, const Source *source, Error *err)
{
    Stamp stamp = table_stamp(mirror->table);
    const char *name = table_note(mirror->table, NOTE_STATE);
    const char *resumes_as = table_note(mirror->table, NOTE_RESUMES_AS);
    bool has_position = stamp.position != NULL && stamp.source != NULL &&
                        (source_is_position(source, stamp.position) ||
                         !text_equal(stamp.source, source_identity(source)));
    MirrorState state;

    if (resumes_as != NULL && text_equal(name, STATE_BEHIND))
        name = resumes_as;
    if (!mirror_state_parse(name, &state) || mirror->stored.layout->description.table == NULL ||
        (state != MIRROR_RETIRED && has_position == (state == MIRROR_COPYING)) ||
        (mirror->is_log && has_position && read_count(mirror->table, NOTE_NEXT_SEQ) <= 0)) {
        error_set(err, ERROR_DECISION, "the walberg.* properties of the table at %s were altered",
                  table_location(mirror->table));
        return error_hint(err, "put them back, or " CURE_MOVE_AWAY, mirror->label);
    }
    mirror->stored.state = mirror->stored.copy != NULL ? MIRROR_STREAMING : state;
    mirror->stored.has_position = has_position;
    return true;
}

static void note_layout(const Mirror *mirror, const Layout *layout, Arena *arena, Notes *notes)
{
    LIST_PUSH(notes, (Property){NOTE_DESCRIPTION, layout->description.table});
    LIST_PUSH(notes, (Property){NOTE_SOURCE_COLUMNS, layout->description.columns});
    LIST_PUSH(notes, (Property){NOTE_FIELDS, layout->fields});
    if (mirror->is_log)
        LIST_PUSH(notes, (Property){NOTE_LOG, log_schema_format_note(&layout->schema, arena)});
}

Notes mirror_notes_of_new(const Mirror *mirror, const Layout *layout, Arena *arena)
{
    Notes notes = {0};

    LIST_PUSH(&notes, (Property){NOTE_STATE, state_names[MIRROR_COPYING]});
    note_layout(mirror, layout, arena, &notes);
    return notes;
}

/* A companion is marked as its head is, though only one of the two may have had rows yet. */
static MirrorState state_to_store(const Mirror *mirror, const MirrorUpdate *update)
{
    if (update->layout == NULL && mirror_holds_copy(mirror))
        return MIRROR_COPIED;
    if (mirror->head == mirror ||
        (update->state != MIRROR_BEHIND && update->state != MIRROR_COPYING))
        return update->state;
    return table_stamp(mirror->table).position != NULL ? MIRROR_BEHIND : MIRROR_COPYING;
}

Notes mirror_notes_of_update(const Mirror *mirror, const MirrorUpdate *update, Arena *arena)
{
    const Layout *layout = update->layout;
    const char *state = state_names[state_to_store(mirror, update)];
    Notes notes = {0};

    LIST_PUSH(&notes, (Property){NOTE_STATE, update->is_aside ? STATE_BEHIND : state});
    LIST_PUSH(&notes, (Property){NOTE_RESUMES_AS, update->is_aside ? state : NULL});
    LIST_PUSH(&notes, (Property){NOTE_CAUSE, update->cause});
    LIST_PUSH(&notes, (Property){NOTE_CURE, update->cure});
    LIST_PUSH(&notes, (Property){NOTE_BLOCKED, update->is_blocked ? "true" : NULL});
    if (layout != NULL)
        note_layout(mirror, layout, arena, &notes);
    if (layout != NULL && mirror->is_log)
        LIST_PUSH(&notes,
                  (Property){NOTE_NEXT_SEQ, arena_printf(arena, "%" PRId64, update->next_seq)});
    if (update->has_copied_rows && mirror->is_log)
        LIST_PUSH(&notes, (Property){NOTE_LAST_COPY, update->position});
    if (layout != NULL && update->era != mirror->stored.era)
        LIST_PUSH(&notes, (Property){NOTE_ERA, arena_printf(arena, "%" PRId64, update->era)});
    if (update->copied_at != NULL)
        LIST_PUSH(&notes, (Property){NOTE_COPIED_AT, update->copied_at});
    if (layout != NULL)
        LIST_PUSH(&notes, (Property){NOTE_COPY, update->copy_record});
    if (update->change_count > 0)
        LIST_PUSH(&notes,
                  (Property){NOTE_CHANGE_COUNT,
                             arena_printf(arena, "%" PRId64,
                                          mirror->change_count + (int64_t)update->change_count)});
    return notes;
}
