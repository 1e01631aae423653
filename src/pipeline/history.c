#include "pipeline/history.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/history_layout.h"

#define NOTE_LAST_ID "last-change"
#define NOTE_AHEAD "ahead"

static bool refuse_note(const History *history, const char *note, Error *err)
{
    error_wrap(err, "reading the property walberg.%s.%s of %s.%s", history->pipeline, note,
               history->name.space, history->name.name);
    return error_hint(err, "upgrade walberg, put the property back, or drop that table, which "
                           "loses only the list of past schema changes");
}

static bool read_notes(History *history, Error *err)
{
    const char *last_id = table_note(history->table, NOTE_LAST_ID);
    const char *ahead = table_note(history->table, NOTE_AHEAD);

    if (last_id != NULL && (!text_to_int64(last_id, &history->last_id) || history->last_id < 0 ||
                            history->last_id > INT64_MAX / 2)) {
        error_set(err, ERROR_DECISION, "it is not a count");
        return refuse_note(history, NOTE_LAST_ID, err);
    }
    return ahead == NULL || ahead_parse(ahead, &history->ahead, err) ||
           refuse_note(history, NOTE_AHEAD, err);
}

bool history_reread(History *history, Error *err)
{
    history->last_id = 0;
    history->ahead.count = 0;
    return read_notes(history, err);
}

bool history_open(History *history, Lake *lake, const char *space, const char *pipeline,
                  const Source *source, Error *err)
{
    *history = (History){.name = {space, HISTORY_TABLE}, .pipeline = pipeline, .source = source};
    return system_table_open(lake, history->name, &history_schema, &history->table, err) &&
           system_table_require(lake, history->name, &history_schema, &history->table, err) &&
           table_mend(history->table, err) && read_notes(history, err);
}

void history_close(History *history)
{
    table_close(history->table);
    free(history->ahead.items);
}

void history_settle(History *history, const char *uuid, int64_t next_number)
{
    ahead_settle(&history->ahead, uuid, next_number);
}

static void append_field_id(Column *column, int32_t id)
{
    if (id != 0)
        column_append_int32(column, id);
    else
        column_append_absent(column, VALUE_NULL);
}

static void append_row(History *history, const HistoryEntry *entry, const SchemaChange *change,
                       int64_t now_ms, Batch *rows)
{
    Column *columns = rows->columns;

    system_append_text(&columns[HISTORY_PIPELINE], history->pipeline);
    column_append_int64(&columns[HISTORY_ID], ++history->last_id);
    column_append_int64(&columns[HISTORY_RECORDED_AT], now_ms * 1000);
    system_append_text(&columns[HISTORY_POSITION], change->position);
    system_append_text(&columns[HISTORY_SOURCE_TABLE], entry->label);
    system_append_text(&columns[HISTORY_NAMESPACE], entry->name.space);
    system_append_text(&columns[HISTORY_NAME], entry->name.name);
    system_append_text(&columns[HISTORY_UUID], entry->uuid);
    system_append_text(&columns[HISTORY_KIND], schema_change_kind_name(change->kind));
    system_append_text(&columns[HISTORY_STATUS],
                       change->kind == SCHEMA_TABLE_BLOCKED ? "waiting" : "applied");
    system_append_text(&columns[HISTORY_COLUMN], change->column);
    append_field_id(&columns[HISTORY_FIELD_ID], change->field_id);
    append_field_id(&columns[HISTORY_OLD_FIELD_ID], change->old_field_id);
    system_append_text(&columns[HISTORY_OLD_VALUE], change->old_value);
    system_append_text(&columns[HISTORY_NEW_VALUE], change->new_value);
    system_append_text(&columns[HISTORY_DETAIL], change->detail);
    batch_end_row(rows);
}

static void append_entry(History *history, const HistoryEntry *entry, int64_t now_ms, Batch *rows)
{
    const SchemaChanges *changes = entry->changes;
    bool *is_new = NEW_ARRAY(bool, changes->count);

    ahead_admit(&history->ahead, entry->uuid != NULL ? entry->uuid : entry->label,
                entry->first_number, changes, now_ms, is_new);
    for (size_t i = 0; i < changes->count; i++)
        if (is_new[i])
            append_row(history, entry, &changes->items[i], now_ms, rows);
    free(is_new);
}

/* The notes change even where no row is new, since the records have new numbers. */
static bool plan_stamp(History *history, CommitPlan *plan, Error *err)
{
    char *ahead = ahead_format(&history->ahead);
    const Property notes[] = {
        {NOTE_LAST_ID, arena_printf(&plan->arena, "%" PRId64, history->last_id)},
        {NOTE_AHEAD, ahead}};
    StampUpdate update = {NULL, source_identity(history->source), {notes, COUNT_OF(notes)}};
    bool ok = commit_plan_seal(plan, STAGE_QUARANTINE, history->table, &update, err);

    free(ahead);
    return ok;
}

bool history_plan(History *history, const HistoryEntry *entries, size_t count, CommitPlan *plan,
                  Error *err)
{
    int64_t now_ms = clock_wall_us() / 1000;
    bool has_changes = false;
    Batch rows;

    ahead_expire(&history->ahead, now_ms);
    batch_init(&rows, &history_schema);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].changes->count == 0)
            continue;
        append_entry(history, &entries[i], now_ms, &rows);
        has_changes = true;
    }
    bool ok = !has_changes ||
              (system_table_append(history->table, &rows, err) && plan_stamp(history, plan, err));

    batch_free(&rows);
    return ok || error_wrap(err, "writing %s.%s", history->name.space, history->name.name);
}

static void log_change(const char *label, const SchemaChange *change)
{
    const char *column = change->column;

    switch (change->kind) {
    case SCHEMA_COLUMN_ADDED:
        log_info("%s: added the column %s, of %s", label, column, change->new_value);
        return;
    case SCHEMA_COLUMN_DROPPED:
        log_info("%s: dropped the column %s", label, column);
        return;
    case SCHEMA_COLUMN_RENAMED:
        log_info("%s: renamed the column %s to %s", label, change->old_value, column);
        return;
    case SCHEMA_TYPE_CHANGED:
    case SCHEMA_NULLABILITY_CHANGED:
    case SCHEMA_LABELS_CHANGED:
        log_info("%s: changed the column %s from %s to %s", label, column, change->old_value,
                 change->new_value);
        return;
    case SCHEMA_KEY_CHANGED:
        log_info("%s: changed the key from %s to %s", label, change->old_value, change->new_value);
        return;
    case SCHEMA_TABLE_ADDED:
    case SCHEMA_TABLE_RETIRED:
    case SCHEMA_TABLE_COPIED:
    case SCHEMA_PARTS_COPIED:
    case SCHEMA_TABLE_BLOCKED:
    case SCHEMA_TABLE_CAUGHT_UP:
        return; /* told when they begin, by whoever does them */
    }
}

void history_log(const HistoryEntry *entry)
{
    for (size_t i = 0; i < entry->changes->count; i++)
        log_change(entry->label, &entry->changes->items[i]);
}
