#include "pipeline/mirror.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/source_columns.h"

#define NOTE_BLOCKED "blocked"
#define NOTE_CHANGE_COUNT "schema-changes"
#define NOTE_RESUMES_AS "resumes-as"
#define NOTE_TAKEN_FROM "taken-from"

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

Mirror *mirror_create(size_t index, const char *label, TableName name)
{
    Mirror *mirror = NEW(Mirror);

    mirror->index = index;
    mirror->label = arena_text(&mirror->arena, label);
    mirror->name =
        (TableName){arena_text(&mirror->arena, name.space), arena_text(&mirror->arena, name.name)};
    mutex_init(&mirror->opening);
    return mirror;
}

void mirror_close(Mirror *mirror)
{
    table_close(mirror->table);
    mirror->table = NULL;
    layout_release(mirror->stored.layout);
    free(mirror->stored.cause);
    free(mirror->stored.copied_at);
    mirror->stored = (Stored){0};
}

void mirror_free(Mirror *mirror)
{
    mirror_close(mirror);
    park_close(&mirror->park);
    free(mirror->standing.position);
    free(mirror->recorded.position);
    free(atomic_load(&mirror->blame));
    mutex_destroy(&mirror->opening);
    arena_free(&mirror->arena);
    free(mirror);
}

static bool check_owner(const Mirror *mirror, const char *pipeline, Error *err)
{
    const char *owner = table_stamp(mirror->table).owner;
    const char *location = table_location(mirror->table);

    if (text_equal(owner, pipeline))
        return true;
    if (owner == NULL) {
        error_set(err, ERROR_DECISION, "there is a table at %s that walberg did not make",
                  location);
        return error_hint(err,
                          "mirror %s elsewhere with --namespace or `target`, or move that table "
                          "away",
                          mirror->label);
    }
    error_set(err, ERROR_DECISION, "the table at %s is owned by the pipeline \"%s\", not by \"%s\"",
              location, owner, pipeline);
    return error_hint(
        err,
        "run with that pipeline's --name, move the table here with --takeover-from %s, "
        "or mirror %s elsewhere with --namespace or `target`",
        owner, mirror->label);
}

static int64_t read_count(const Table *table, const char *note)
{
    const char *text = table_note(table, note);
    int64_t count;

    return text != NULL && text_to_int64(text, &count) && count < INT64_MAX / 2 ? count : 0;
}

/* The numbers of another source's tables and columns mean nothing here, so those go by name. */
static void read_notes(Mirror *mirror)
{
    const Table *table = mirror->table;
    const char *fields = mirror->stored.is_of_other_source ? NULL : table_note(table, NOTE_FIELDS);

    mirror->stored.layout = layout_read(table_schema(table), table_arrangement(table),
                                        (SourceDescription){table_note(table, NOTE_DESCRIPTION),
                                                            table_note(table, NOTE_SOURCE_COLUMNS)},
                                        fields);
    text_replace(&mirror->stored.cause, table_note(table, NOTE_CAUSE));
    text_replace(&mirror->stored.copied_at, table_note(table, NOTE_COPIED_AT));
    mirror->stored.is_blocked = table_note(table, NOTE_BLOCKED) != NULL;
    mirror->stored.era = read_count(table, NOTE_ERA);
    mirror->change_count = read_count(table, NOTE_CHANGE_COUNT);
}

static bool read_state(Mirror *mirror, const Source *source, Error *err)
{
    Stamp stamp = table_stamp(mirror->table);
    const char *name = table_note(mirror->table, NOTE_STATE);
    const char *resumes_as = table_note(mirror->table, NOTE_RESUMES_AS);
    bool has_position = stamp.position != NULL && source_is_position(source, stamp.position) &&
                        stamp.source != NULL;
    MirrorState state;

    if (resumes_as != NULL && text_equal(name, STATE_BEHIND))
        name = resumes_as;
    if (!mirror_state_parse(name, &state) || mirror->stored.layout->description.table == NULL ||
        (state != MIRROR_RETIRED && has_position == (state == MIRROR_COPYING))) {
        error_set(err, ERROR_DECISION, "the walberg.* properties of the table at %s were altered",
                  table_location(mirror->table));
        return error_hint(err, "put them back, or " CURE_MOVE_AWAY, mirror->label);
    }
    mirror->stored.state = state;
    mirror->stored.has_position = has_position;
    return true;
}

bool mirror_open(Mirror *mirror, Lake *lake, const Source *source, const PipelineConfig *config,
                 Error *err)
{
    if (!lake_open_table(lake, mirror->name, TABLE_OWNED, &mirror->table, err)) {
        mirror->table = NULL;
        return err->kind == ERROR_NOT_FOUND ||
               error_wrap(err, "opening the table of %s", mirror->label);
    }
    Stamp stamp = table_stamp(mirror->table);

    mirror->is_foreign =
        config->takeover_from != NULL && text_equal(stamp.owner, config->takeover_from);
    mirror->stored.is_of_other_source = !mirror->is_foreign && stamp.source != NULL &&
                                        !source_continues(source, stamp.source, stamp.position);
    read_notes(mirror);
    if (mirror->is_foreign ||
        (check_owner(mirror, config->name, err) && read_state(mirror, source, err)))
        return true;
    mirror_close(mirror);
    return false;
}

bool mirror_holds_taken_rows(const Mirror *mirror)
{
    return mirror->stored.state == MIRROR_COPYING && mirror->table != NULL &&
           table_note(mirror->table, NOTE_TAKEN_FROM) != NULL;
}

bool mirror_fence(Mirror *mirror, Error *err)
{
    return mirror->table == NULL || mirror->is_foreign || mirror->resumes ||
           table_claim(mirror->table, err) ||
           error_wrap(err, "claiming the table of %s", mirror->label);
}

bool mirror_make(Mirror *mirror, Lake *lake, const SourceTable *source, const Layout *model,
                 Error *err)
{
    const Layout *layout = layout_follow(model, source, NULL);
    const Property notes[] = {{NOTE_STATE, state_names[MIRROR_COPYING]},
                              {NOTE_DESCRIPTION, layout->description.table},
                              {NOTE_SOURCE_COLUMNS, layout->description.columns},
                              {NOTE_FIELDS, layout->fields}};
    bool ok = lake_create_table(lake, mirror->name, TABLE_OWNED, &layout->schema,
                                (Properties){notes, COUNT_OF(notes)}, &mirror->table, err);

    layout_release(layout);
    if (ok) {
        read_notes(mirror);
        return true;
    }
    mirror->table = NULL;
    if (err->kind == ERROR_CONFLICT)
        err->kind = ERROR_RETRY; /* the next try will see whose it is */
    return error_wrap(err, "making the table of %s", mirror->label);
}

/* Our stream begins later than the old owner's position, so only a copy can close the gap. */
static bool take_over(Mirror *mirror, Error *err)
{
    char *owner = text_copy(table_stamp(mirror->table).owner);
    const Property notes[] = {{NOTE_STATE, state_names[MIRROR_COPYING]},
                              {NOTE_COPIED_AT, NULL},
                              {NOTE_TAKEN_FROM, owner}};
    bool ok = table_take_over(mirror->table, (Properties){notes, COUNT_OF(notes)}, err);

    if (ok)
        log_warn("took the table of %s over from the pipeline \"%s\". If that has no other tables, "
                 "drop its replication slot, which keeps the source's log",
                 mirror->label, owner);
    mirror->is_foreign = !ok;
    free(owner);
    return ok || error_wrap(err, "taking over the table of %s", mirror->label);
}

bool mirror_make_ready(Mirror *mirror, Error *err)
{
    if (mirror->is_foreign)
        return take_over(mirror, err);
    return table_mend(mirror->table, err) ||
           error_wrap(err, "mending the table of %s", mirror->label);
}

void mirror_plan(const Mirror *mirror, const Source *source, TableDelta *delta,
                 const MirrorUpdate *update, CommitPlan *plan)
{
    const Layout *layout = update->layout;
    Stamp before = table_stamp(mirror->table);
    StampUpdate stamp = {.position = layout ? update->position : before.position,
                         .source = layout ? source_identity(source) : before.source};
    const char *state = state_names[update->state];
    LIST(Property) notes = {0};

    LIST_PUSH(&notes, (Property){NOTE_STATE, update->is_aside ? STATE_BEHIND : state});
    LIST_PUSH(&notes, (Property){NOTE_RESUMES_AS, update->is_aside ? state : NULL});
    LIST_PUSH(&notes, (Property){NOTE_CAUSE, update->cause});
    LIST_PUSH(&notes, (Property){NOTE_CURE, update->cure});
    LIST_PUSH(&notes, (Property){NOTE_BLOCKED, update->is_blocked ? "true" : NULL});
    if (layout != NULL) {
        LIST_PUSH(&notes, (Property){NOTE_DESCRIPTION, layout->description.table});
        LIST_PUSH(&notes, (Property){NOTE_SOURCE_COLUMNS, layout->description.columns});
        LIST_PUSH(&notes, (Property){NOTE_FIELDS, layout->fields});
    }
    if (layout != NULL && update->era != mirror->stored.era)
        LIST_PUSH(&notes,
                  (Property){NOTE_ERA, arena_printf(&plan->arena, "%" PRId64, update->era)});
    if (update->copied_at != NULL)
        LIST_PUSH(&notes, (Property){NOTE_COPIED_AT, update->copied_at});
    if (update->change_count > 0)
        LIST_PUSH(&notes,
                  (Property){NOTE_CHANGE_COUNT,
                             arena_printf(&plan->arena, "%" PRId64,
                                          mirror->change_count + (int64_t)update->change_count)});
    stamp.notes = (Properties){notes.items, notes.count};
    commit_plan_add(plan, STAGE_TABLES, mirror->table, delta, &stamp);
    free(notes.items);
}

void mirror_note_commit(Mirror *mirror, const MirrorUpdate *update)
{
    if (update->copied_at != NULL)
        atomic_store(&mirror->awaits_copy, false);
    if (update->position != NULL)
        text_replace(&mirror->standing.position, update->position);
    mirror->standing.snapshot_id = table_snapshot_id(mirror->table);
    mirror->change_count += (int64_t)update->change_count;
    mirror->seen_ms = clock_monotonic_ms();
}

bool mirror_mark(Mirror *mirror, Lake *lake, const Source *source, const MirrorUpdate *update,
                 Error *err)
{
    CommitPlan plan = {0};

    mirror_plan(mirror, source, NULL, update, &plan);
    bool ok = commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    if (ok)
        mirror->stored.state = update->state;
    return ok || error_wrap(err, "marking the table of %s", mirror->label);
}
