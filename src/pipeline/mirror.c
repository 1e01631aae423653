#include "pipeline/mirror.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "lake/source_columns.h"

#define NOTE_DESCRIPTION "source-table"
#define NOTE_TAKEN_FROM "taken-from"

static const char *const state_names[] = {
    [MIRROR_COPYING] = STATE_COPYING,
    [MIRROR_STREAMING] = "streaming",
    [MIRROR_PARTIAL] = "partial",
    [MIRROR_COPIED] = STATE_COPIED,
};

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
                          mirror->source->label);
    }
    error_set(err, ERROR_DECISION, "the table at %s is owned by the pipeline \"%s\", not by \"%s\"",
              location, owner, pipeline);
    return error_hint(
        err,
        "run with that pipeline's --name, move the table here with --takeover-from %s, "
        "or mirror %s elsewhere with --namespace or `target`",
        owner, mirror->source->label);
}

static bool check_origin(const Mirror *mirror, const Source *source, Error *err)
{
    const char *origin = table_stamp(mirror->table).source;

    if (origin == NULL || source_continues(source, origin, table_stamp(mirror->table).position))
        return true;
    error_set(err, ERROR_GAP,
              "%s was mirrored from another source, or from this one before a restore or a "
              "failover that lost commits, which leaves a gap: it was [%s] and is now [%s]",
              mirror->source->label, origin, source_identity(source));
    return error_hint(err, "check --source; if it is right, " HINT_START_OVER);
}

static bool read_state(Mirror *mirror, const Source *source, Error *err)
{
    const char *position = table_stamp(mirror->table).position;
    const char *name = table_note(mirror->table, NOTE_STATE);
    size_t state = 0;

    while (state < COUNT_OF(state_names) && !text_equal(name, state_names[state]))
        state++;
    source_notes_set(&mirror->description,
                     (SourceDescription){table_note(mirror->table, NOTE_DESCRIPTION),
                                         table_note(mirror->table, NOTE_SOURCE_COLUMNS)});
    bool has_position = position != NULL && source_is_position(source, position) &&
                        table_stamp(mirror->table).source != NULL;

    if (state == COUNT_OF(state_names) || mirror->description.table == NULL ||
        has_position == (state == MIRROR_COPYING)) {
        error_set(err, ERROR_DECISION, "the walberg.* properties of the table at %s were altered",
                  table_location(mirror->table));
        return error_hint(err, "put them back, or " CURE_MOVE_AWAY, mirror->source->label);
    }
    mirror->state = (MirrorState)state;
    return true;
}

bool mirror_open(Mirror *mirror, Lake *lake, const Source *source, const PipelineConfig *config,
                 Error *err)
{
    if (!lake_open_table(lake, mirror->name, TABLE_OWNED, &mirror->table, err)) {
        mirror->table = NULL;
        return err->kind == ERROR_NOT_FOUND ||
               error_wrap(err, "opening the table of %s", mirror->source->label);
    }
    mirror->snapshot_id = table_snapshot_id(mirror->table);
    mirror->seen_ms = clock_monotonic_ms();
    mirror->is_foreign = config->takeover_from != NULL &&
                         text_equal(table_stamp(mirror->table).owner, config->takeover_from);
    return mirror->is_foreign ||
           (check_owner(mirror, config->name, err) && check_origin(mirror, source, err) &&
            read_state(mirror, source, err));
}

bool mirror_check_schema(Mirror *mirror, Error *err)
{
    const char *label = mirror->source->label;

    if (mirror->table == NULL ||
        schema_match(table_schema(mirror->table), &mirror->source->schema, err))
        return true;
    error_wrap(err, "%s no longer fits its table in the lake", label);
    return error_hint(err, "undo the change to its columns, `key` or `types`; or " CURE_MOVE_AWAY,
                      label);
}

bool mirror_holds_taken_rows(const Mirror *mirror)
{
    return mirror->state == MIRROR_COPYING && mirror->table != NULL &&
           table_note(mirror->table, NOTE_TAKEN_FROM) != NULL;
}

bool mirror_fence(Mirror *mirror, Error *err)
{
    return mirror->table == NULL || mirror->is_foreign || mirror->resumes ||
           table_claim(mirror->table, err) ||
           error_wrap(err, "claiming the table of %s", mirror->source->label);
}

static bool create(Mirror *mirror, Lake *lake, SourceDescription description, Error *err)
{
    const Property notes[] = {{NOTE_STATE, state_names[MIRROR_COPYING]},
                              {NOTE_DESCRIPTION, description.table},
                              {NOTE_SOURCE_COLUMNS, description.columns}};

    if (lake_create_table(lake, mirror->name, TABLE_OWNED, &mirror->source->schema,
                          (Properties){notes, COUNT_OF(notes)}, &mirror->table, err))
        return true;
    mirror->table = NULL;
    if (err->kind == ERROR_CONFLICT)
        err->kind = ERROR_RETRY; /* the next session will see whose it is */
    return error_wrap(err, "making the table of %s", mirror->source->label);
}

/* Our stream begins later than the old owner's position, so only a copy can close the gap. */
static bool take_over(Mirror *mirror, SourceDescription description, Error *err)
{
    char *owner = text_copy(table_stamp(mirror->table).owner);
    const Property notes[] = {{NOTE_STATE, state_names[MIRROR_COPYING]},
                              {NOTE_DESCRIPTION, description.table},
                              {NOTE_SOURCE_COLUMNS, description.columns},
                              {NOTE_TAKEN_FROM, owner}};
    bool ok = table_take_over(mirror->table, (Properties){notes, COUNT_OF(notes)}, err);

    if (ok)
        log_warn("took the table of %s over from the pipeline \"%s\". If that has no other tables, "
                 "drop its replication slot, which keeps the source's log",
                 mirror->source->label, owner);
    free(owner);
    return ok || error_wrap(err, "taking over the table of %s", mirror->source->label);
}

bool mirror_make_ready(Mirror *mirror, Lake *lake, const Source *source, Error *err)
{
    SourceDescription description = source_describe(source, mirror->index);

    if (mirror->table == NULL)
        return create(mirror, lake, description, err);
    if (mirror->is_foreign)
        return take_over(mirror, description, err);
    return table_mend(mirror->table, err) ||
           error_wrap(err, "mending the table of %s", mirror->source->label);
}

void mirror_plan(const Mirror *mirror, const Source *source, TableDelta *delta,
                 const MirrorUpdate *update, CommitPlan *plan)
{
    const Property notes[] = {{NOTE_STATE, state_names[update->state]},
                              {NOTE_DESCRIPTION, update->description.table},
                              {NOTE_SOURCE_COLUMNS, update->description.columns}};
    StampUpdate stamp = {update->position, source_identity(source), {notes, COUNT_OF(notes)}};

    commit_plan_add(plan, STAGE_TABLES, mirror->table, delta, &stamp);
}

void mirror_note_commit(Mirror *mirror, const char *position, MirrorState state)
{
    mirror->state = state;
    mirror->snapshot_id = table_snapshot_id(mirror->table);
    mirror->seen_ms = clock_monotonic_ms();
    text_replace(&mirror->position, position);
}

void mirror_close(Mirror *mirror)
{
    table_close(mirror->table);
    free(mirror->position);
    source_notes_free(&mirror->description);
}
