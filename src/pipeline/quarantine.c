#include "pipeline/quarantine.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "pipeline/retention.h"

enum {
    COLUMN_PIPELINE,
    COLUMN_TABLE,
    COLUMN_KEY,
    COLUMN_COLUMN,
    COLUMN_POSITION,
    COLUMN_REASON,
    COLUMN_ORIGINAL,
    COLUMN_ORIGINAL_TEXT,
    COLUMN_RECORDED_AT,
};

static Field fields[] = {
    [COLUMN_PIPELINE] = {.name = QUARANTINE_PIPELINE, .type = {.kind = TYPE_STRING}},
    [COLUMN_TABLE] = {.name = "table_name", .type = {.kind = TYPE_STRING}},
    [COLUMN_KEY] = {.name = "key", .type = {.kind = TYPE_STRING}},
    [COLUMN_COLUMN] = {.name = "column_name", .type = {.kind = TYPE_STRING}},
    [COLUMN_POSITION] = {.name = "position", .type = {.kind = TYPE_STRING}},
    [COLUMN_REASON] = {.name = "reason", .type = {.kind = TYPE_STRING}},
    [COLUMN_ORIGINAL] = {.name = "original", .type = {.kind = TYPE_BINARY}},
    [COLUMN_ORIGINAL_TEXT] = {.name = "original_text", .type = {.kind = TYPE_STRING}},
    [COLUMN_RECORDED_AT] = {.name = QUARANTINE_TIME, .type = {.kind = TYPE_TIMESTAMPTZ}},
};

static const Schema schema = {fields, COUNT_OF(fields)};

/* After a restore of the source, it could be ahead of records that are yet to come. */
static bool forget_position(Quarantine *quarantine, Lake *lake, Error *err)
{
    StampUpdate update = {.source = source_identity(quarantine->source)};
    CommitPlan plan = {0};

    if (table_stamp(quarantine->table).position == NULL)
        return true;
    commit_plan_add(&plan, STAGE_QUARANTINE, quarantine->table, NULL, &update);
    bool ok = commit_plan_run(&plan, lake, err);

    commit_plan_free(&plan, NULL);
    return ok;
}

bool quarantine_open(Quarantine *quarantine, Lake *lake, const char *space, const char *pipeline,
                     const Source *source, bool resuming, Error *err)
{
    *quarantine =
        (Quarantine){.name = {space, QUARANTINE_TABLE}, .pipeline = pipeline, .source = source};
    if (!system_table_open(lake, quarantine->name, &schema, &quarantine->table, err) ||
        !system_table_require(lake, quarantine->name, &schema, &quarantine->table, err) ||
        !table_mend(quarantine->table, err))
        return false;
    if (!resuming)
        return forget_position(quarantine, lake, err);
    quarantine->floor = system_table_own_position(quarantine->table, source);
    text_replace(&quarantine->reach, quarantine->floor);
    return true;
}

void quarantine_close(Quarantine *quarantine)
{
    table_close(quarantine->table);
    free(quarantine->floor);
    free(quarantine->reach);
}

bool quarantine_plan(Quarantine *quarantine, Quarantined *records, const char *position,
                     CommitPlan *plan, Error *err)
{
    const Source *source = quarantine->source;
    Table *table = quarantine->table;

    if (records->count == 0)
        return true;
    if (!system_table_check_reach(table, source, quarantine->reach, err))
        return false;
    char *stored = system_table_merge(table, source, position);
    StampUpdate update = {.position = stored, .source = source_identity(source)};
    bool ok = commit_plan_restamp(plan, table, &update) ||
              (loads_adopt(&records->loads, table, err) &&
               commit_plan_seal(plan, STAGE_QUARANTINE, table, &update, err));

    free(stored);
    return ok || error_wrap(err, "writing %s.%s", quarantine->name.space, quarantine->name.name);
}

void quarantine_note_commit(Quarantine *quarantine)
{
    free(quarantine->reach);
    quarantine->reach = system_table_own_position(quarantine->table, quarantine->source);
}

void quarantine_warn(const Quarantine *quarantine, uint64_t count, bool has_messages)
{
    const char *plural = count == 1 ? "" : "s";

    log_warn("%" PRIu64 " value%s%s%s could not be carried exactly: see the table %s.%s", count,
             plural, has_messages ? " or message" : "", has_messages ? plural : "",
             quarantine->name.space, quarantine->name.name);
}

void reject_buffer_init(RejectBuffer *buffer, const Quarantine *quarantine)
{
    *buffer = (RejectBuffer){.quarantine = quarantine};
}

void reject_buffer_free(RejectBuffer *buffer)
{
    table_load_discard(buffer->load);
    batch_free(&buffer->rows);
    reject_buffer_init(buffer, buffer->quarantine);
}

static void append_original(Column *column, const Reject *reject, Slice bytes)
{
    if (reject->original.data != NULL)
        column_append_bytes(column, bytes);
    else
        column_append_absent(column, VALUE_NULL);
}

void reject_buffer_add(RejectBuffer *buffer, const Reject *reject)
{
    const Quarantine *quarantine = buffer->quarantine;
    const Source *source = quarantine->source;

    if (!reject->is_new && quarantine->floor != NULL &&
        source_covers(source, quarantine->floor, reject->position))
        return;
    if (buffer->rows.columns == NULL)
        batch_init(&buffer->rows, &schema);
    Column *columns = buffer->rows.columns;

    system_append_text(&columns[COLUMN_PIPELINE], quarantine->pipeline);
    system_append_text(&columns[COLUMN_TABLE], reject->table);
    system_append_text(&columns[COLUMN_KEY], reject->key);
    system_append_text(&columns[COLUMN_COLUMN], reject->column);
    system_append_text(&columns[COLUMN_POSITION], reject->position);
    system_append_text(&columns[COLUMN_REASON], reject->reason);
    append_original(&columns[COLUMN_ORIGINAL], reject, reject->original);
    append_original(&columns[COLUMN_ORIGINAL_TEXT], reject, reject->original_text);
    column_append_int64(&columns[COLUMN_RECORDED_AT], clock_wall_us());
    batch_end_row(&buffer->rows);
    buffer->bytes = batch_size(&buffer->rows);
    buffer->count++;
}

bool reject_buffer_flush(RejectBuffer *buffer, Error *err)
{
    if (buffer->rows.count == 0)
        return true;
    if (buffer->load == NULL)
        buffer->load =
            table_load_create(buffer->quarantine->table, table_schema(buffer->quarantine->table),
                              table_arrangement(buffer->quarantine->table));
    bool ok = table_load_append(buffer->load, &buffer->rows, err);

    batch_clear(&buffer->rows);
    buffer->bytes = 0;
    return ok;
}

bool reject_buffer_finish(RejectBuffer *buffer, Quarantined *out, Error *err)
{
    bool ok = reject_buffer_flush(buffer, err) &&
              (buffer->load == NULL || table_load_finish(buffer->load, err));

    if (ok && buffer->load != NULL) {
        LIST_PUSH(&out->loads, buffer->load);
        out->count += buffer->count;
        buffer->load = NULL;
    }
    reject_buffer_free(buffer);
    return ok;
}

void quarantined_move(Quarantined *from, Quarantined *to)
{
    loads_move(&from->loads, &to->loads);
    to->count += from->count;
    from->count = 0;
}
