#include "pipeline/history_reading.h"

#include <inttypes.h>

#include "lake/system_schema.h"

static const char *cell_text(const Column *column, size_t row, Arena *arena)
{
    if (column_state(column, row) != VALUE_PRESENT)
        return NULL;
    if (column->type.kind == TYPE_STRING)
        return arena_slice_text(arena, column_bytes(column, row));
    return arena_printf(arena, "%" PRId64,
                        column->type.kind == TYPE_INT ? column_int32(column, row)
                                                      : column_int64(column, row));
}

static void visit_rows(void *context, const Batch *rows)
{
    HistoryRecords *out = context;

    for (size_t row = 0; row < rows->count; row++) {
        HistoryRecord record = {
            .id = column_int64(&rows->columns[HISTORY_ID], row),
            .recorded_us = column_int64(&rows->columns[HISTORY_RECORDED_AT], row),
        };

        for (size_t i = 0; i < HISTORY_COLUMN_COUNT; i++)
            record.texts[i] = cell_text(&rows->columns[i], row, &out->arena);
        LIST_PUSH(&out->records, record);
    }
}

static bool is_never_done(void *context, bool was_append)
{
    (void)context;
    (void)was_append;
    return false;
}

static bool read_rows(LakeReader *reader, const TableVersion *version, HistoryRecords *out,
                      Error *err)
{
    Schema schema = schema_copy(&history_schema, &out->arena);
    RowSearch search = {
        .schema = &schema,
        .sequence_number_max = INT64_MAX,
        .visit = visit_rows,
        .is_done = is_never_done,
        .context = out,
    };
    TableColumns columns;

    return version_columns(version, NULL, &out->arena, &columns, err) &&
           system_schema_bind(&schema, columns, err) &&
           lake_reader_search(reader, version, &search, err);
}

static int by_time(const void *a, const void *b)
{
    const HistoryRecord *first = a;
    const HistoryRecord *second = b;

    if (first->recorded_us != second->recorded_us)
        return first->recorded_us < second->recorded_us ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

static bool explain_absence(const char *space, Error *err)
{
    if (err->kind != ERROR_NOT_FOUND)
        return error_wrap(err, "opening %s." HISTORY_TABLE, space);
    error_set(err, ERROR_NOT_FOUND, "the lake has no table %s." HISTORY_TABLE, space);
    return error_hint(err, "check --warehouse and --system-namespace; walberg sync makes it when "
                           "it first streams");
}

bool history_read(LakeReader *reader, const char *space, HistoryRecords *out, Error *err)
{
    const TableVersion *version;

    *out = (HistoryRecords){0};
    if (!lake_reader_load(reader, (TableName){space, HISTORY_TABLE}, &version, err))
        return explain_absence(space, err);
    bool ok = read_rows(reader, version, out, err);

    cached_release(version);
    if (out->records.count > 0)
        qsort(out->records.items, out->records.count, sizeof(HistoryRecord), by_time);
    return ok || error_wrap(err, "reading %s." HISTORY_TABLE, space);
}

void history_records_free(HistoryRecords *records)
{
    free(records->records.items);
    arena_free(&records->arena);
}
