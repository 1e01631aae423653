#include "pipeline/mirror.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "lake/checkpoint_layout.h"
#include "pipeline/log_schema.h"
#include "pipeline/mirror_notes.h"
#include "pipeline/naming.h"

#define NOTE_TAKEN_FROM "taken-from"

static Mirror *create(const char *label, TableName name, bool is_log)
{
    Mirror *mirror = NEW(Mirror);

    mirror->label = arena_text(&mirror->arena, label);
    mirror->name =
        (TableName){arena_text(&mirror->arena, name.space), arena_text(&mirror->arena, name.name)};
    mirror->is_log = is_log;
    mirror->head = mirror;
    mutex_init(&mirror->opening);
    return mirror;
}

Mirror *mirror_create(size_t index, const char *label, LakeNames names)
{
    bool has_rows = names.mirror.name != NULL;
    Mirror *head = create(label, has_rows ? names.mirror : names.log, !has_rows);

    if (has_rows && names.log.name != NULL)
        mirror_accompany(head, create(label, names.log, true));
    mirror_set_index(head, index);
    return head;
}

void mirror_accompany(Mirror *head, Mirror *log)
{
    CHECK(!head->is_log && head->companion == NULL && log->is_log);
    head->companion = log;
    log->head = head;
}

void mirror_set_index(Mirror *head, size_t index)
{
    for (Mirror *mirror = head; mirror != NULL; mirror = mirror->companion)
        mirror->index = index;
}

const Mirror *mirror_named(const Mirror *head, TableName name)
{
    while (head != NULL && naming_compare(head->name, name) != 0)
        head = head->companion;
    return head;
}

void mirror_list_add(MirrorList *list, Mirror *head)
{
    for (Mirror *mirror = head; mirror != NULL; mirror = mirror->companion)
        LIST_PUSH(list, mirror);
}

static void close_table(Mirror *mirror)
{
    log_writer_free(mirror->log_writer);
    table_close(mirror->table);
    mirror->log_writer = NULL;
    mirror->table = NULL;
    mirror->floor = NULL;
    layout_release(mirror->stored.layout);
    free(mirror->stored.cause);
    free(mirror->stored.copied_at);
    free(mirror->stored.last_copy);
    mirror->stored = (Stored){0};
}

void mirror_close(Mirror *head)
{
    if (head->table != NULL)
        text_replace(&head->left_at, table_stamp(head->table).position);
    for (Mirror *mirror = head; mirror != NULL; mirror = mirror->companion)
        close_table(mirror);
}

void mirror_free(Mirror *head)
{
    for (Mirror *mirror = head, *next; mirror != NULL; mirror = next) {
        next = mirror->companion;
        close_table(mirror);
        park_close(&mirror->park);
        free(mirror->left_at);
        free(mirror->standing.position);
        free(mirror->recorded.position);
        free(atomic_load(&mirror->blame));
        mutex_destroy(&mirror->opening);
        arena_free(&mirror->arena);
        free(mirror);
    }
}

void mirror_start_afresh(Mirror *head)
{
    head->resumes = false;
    for (Mirror *mirror = head; mirror != NULL; mirror = mirror->companion) {
        text_replace(&mirror->standing.position, NULL);
        text_replace(&mirror->recorded.position, NULL);
        mirror->recorded_in = 0;
        mirror->floor = NULL;
        if (mirror->log_writer != NULL)
            log_writer_set_floor(mirror->log_writer, NULL, NULL);
    }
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

/* Above all, a copy must never empty a log for a source table that has come to have its name. */
static bool check_kind(Mirror *mirror, Error *err)
{
    const char *location = table_location(mirror->table);
    bool is_log = table_note(mirror->table, NOTE_LOG) != NULL;

    if (mirror->takes_any_kind)
        mirror->is_log = is_log;
    mirror->takes_any_kind = false;
    if (is_log != mirror->is_log) {
        error_set(err, ERROR_DECISION, "the %s of %s would be at %s, where there is a %s",
                  is_log ? "mirror" : "change log", mirror->label, location,
                  is_log ? "change log" : "mirror");
        return error_hint(err, "choose another place with --changes-namespace or `target`, or move "
                               "that table away");
    }
    if (!is_log || log_schema_is_intact(table_schema(mirror->table)))
        return true;
    error_set(err, ERROR_DECISION, "walberg's own columns of the change log at %s were altered",
              location);
    return error_hint(err, "put them back, or " CURE_MOVE_AWAY, mirror->label);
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
    if (!mirror->is_foreign && source_traits(config->source).has_only_log)
        mirror->stored.copy = mirror_notes_read_copy(mirror->table, &mirror->arena);
    mirror->stored.is_of_other_source = !mirror->is_foreign && mirror->stored.copy == NULL &&
                                        stamp.source != NULL &&
                                        !source_continues(source, stamp.source, stamp.position);
    bool ok =
        (mirror->is_foreign || check_owner(mirror, config->name, err)) && check_kind(mirror, err);

    if (ok)
        mirror_notes_read(mirror);
    if (ok && (mirror->is_foreign || mirror_notes_read_state(mirror, source, err)))
        return true;
    close_table(mirror);
    return false;
}

bool mirror_close_unless_whole(Mirror *head, Lake *lake, const Source *source, Error *err)
{
    if (head->companion == NULL || (head->table != NULL) == (head->companion->table != NULL))
        return true;
    Mirror *half = head->table != NULL ? head : head->companion;
    MirrorUpdate update = {.state = MIRROR_BEHIND,
                           .cause = half == head ? CAUSE_NEW_LOG : "its mirror is new"};
    bool ok =
        !mirror_state_follows(half->stored.state) || mirror_mark(half, lake, source, &update, err);

    mirror_close(head);
    return ok;
}

bool mirror_holds_copy(const Mirror *mirror)
{
    return mirror->stored.copy != NULL &&
           text_equal(table_stamp(mirror->table).position, mirror->stored.copy->position);
}

bool mirror_holds_taken_rows(const Mirror *mirror)
{
    return mirror->stored.state == MIRROR_COPYING && mirror->table != NULL &&
           table_note(mirror->table, NOTE_TAKEN_FROM) != NULL;
}

bool mirror_fence(Mirror *mirror, Error *err)
{
    return mirror->table == NULL || mirror->is_foreign || mirror->head->resumes ||
           table_claim(mirror->table, err) ||
           error_wrap(err, "claiming the table of %s", mirror->label);
}

bool mirror_make(Mirror *mirror, Lake *lake, const SourceTable *source, const Layout *model,
                 Error *err)
{
    const Layout *layout = layout_follow(model, source, NULL);
    Arena arena = {0};
    Schema schema =
        mirror->is_log ? log_schema_of_rows(NULL, &layout->schema, &arena) : layout->schema;
    Notes notes = mirror_notes_of_new(mirror, layout, &arena);
    bool ok = lake_create_table(lake, mirror->name, TABLE_OWNED, &schema,
                                (Properties){notes.items, notes.count}, &mirror->table, err);

    free(notes.items);
    arena_free(&arena);
    layout_release(layout);
    if (ok) {
        mirror_notes_read(mirror);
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
    const Property notes[] = {
        {NOTE_STATE, STATE_COPYING}, {NOTE_COPIED_AT, NULL}, {NOTE_TAKEN_FROM, owner}};
    bool ok = table_take_over(mirror->table, (Properties){notes, COUNT_OF(notes)}, err);

    if (ok)
        log_warn("took the table of %s over from the pipeline \"%s\". If that has no other tables, "
                 "drop any replication slot of it, which keeps the source's log",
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
    Notes notes = mirror_notes_of_update(mirror, update, &plan->arena);

    stamp.notes = (Properties){notes.items, notes.count};
    commit_plan_add(plan, mirror_stage(mirror), mirror->table, delta, &stamp);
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

bool mirror_seal(Mirror *mirror, MirrorUpdate *update, TableDelta **out, Error *err)
{
    if (update->is_past_floor)
        log_writer_set_floor(mirror->log_writer, NULL, NULL);
    return mirror->is_log ? log_writer_seal(mirror->log_writer, out, &update->next_seq, err)
                          : table_seal(mirror->table, out, err);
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
