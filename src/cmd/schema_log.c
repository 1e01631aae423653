/* walberg schema log: lists the schema changes and copies that the lake has recorded. */
#include "base/text.h"
#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/report.h"
#include "pipeline/history_reading.h"

enum {
    CELL_TIME,
    CELL_PIPELINE,
    CELL_ID,
    CELL_POSITION,
    CELL_TABLE,
    CELL_STATUS,
    CELL_KIND,
    CELL_COLUMN,
    CELL_CHANGE,
    CELL_COUNT,
};

static const ReportColumn table_columns[CELL_COUNT] = {
    [CELL_TIME] = {"time", false},     [CELL_PIPELINE] = {"pipeline", false},
    [CELL_ID] = {"id", true},          [CELL_POSITION] = {"position", false},
    [CELL_TABLE] = {"table", false},   [CELL_STATUS] = {"status", false},
    [CELL_KIND] = {"kind", false},     [CELL_COLUMN] = {"column", false},
    [CELL_CHANGE] = {"change", false},
};

static void append_part(Buffer *out, const char *separator, const char *text)
{
    if (text != NULL)
        buffer_printf(out, "%s%s", out->size > 0 ? separator : "", text);
}

static const char *describe(const char *const *texts, Arena *arena)
{
    Buffer text = {0};

    append_part(&text, "", texts[HISTORY_OLD_VALUE]);
    append_part(&text, " -> ", texts[HISTORY_NEW_VALUE]);
    append_part(&text, "; ", texts[HISTORY_OLD_FIELD_ID] != NULL ? "under a new field id" : NULL);
    append_part(&text, "; ", texts[HISTORY_DETAIL]);
    const char *kept = text.size > 0 ? arena_slice_text(arena, buffer_slice(&text)) : NULL;

    buffer_free(&text);
    return kept;
}

static void print_table(const HistoryRecord *records, size_t count, Arena *arena)
{
    Report report = report_make(table_columns, CELL_COUNT, count, arena);

    for (size_t i = 0; i < count; i++) {
        const char *const *texts = records[i].texts;
        const char **cells = report_line(&report, i);

        cells[CELL_TIME] = report_time(records[i].recorded_us / 1000, arena);
        cells[CELL_PIPELINE] = texts[HISTORY_PIPELINE];
        cells[CELL_ID] = texts[HISTORY_ID];
        cells[CELL_POSITION] = texts[HISTORY_POSITION];
        cells[CELL_TABLE] = texts[HISTORY_SOURCE_TABLE];
        cells[CELL_STATUS] = texts[HISTORY_STATUS];
        cells[CELL_KIND] = texts[HISTORY_KIND];
        cells[CELL_COLUMN] = texts[HISTORY_COLUMN];
        cells[CELL_CHANGE] = describe(texts, arena);
    }
    report_print_table(&report);
}

/* With the columns of the lake's table. */
static void print_json(const HistoryRecord *records, size_t count, Arena *arena)
{
    ReportColumn columns[HISTORY_COLUMN_COUNT] = {0};
    Report report = report_make(columns, HISTORY_COLUMN_COUNT, count, arena);

    for (size_t i = 0; i < HISTORY_COLUMN_COUNT; i++) {
        const Field *field = &history_schema.fields[i];

        columns[i] = (ReportColumn){field->name,
                                    field->type.kind == TYPE_INT || field->type.kind == TYPE_LONG};
    }
    for (size_t i = 0; i < count; i++) {
        const char **cells = report_line(&report, i);

        memcpy(cells, records[i].texts, sizeof records[i].texts);
        cells[HISTORY_RECORDED_AT] = report_time(records[i].recorded_us / 1000, arena);
    }
    report_print_json(&report);
}

/* By its name in the source or in the lake. */
static bool is_of(const HistoryRecord *record, QualifiedName table)
{
    char *label = text_format("%s.%s", table.schema, table.name);
    bool is_it = text_equal(record->texts[HISTORY_SOURCE_TABLE], label) ||
                 (text_equal(record->texts[HISTORY_NAMESPACE], table.schema) &&
                  text_equal(record->texts[HISTORY_NAME], table.name));

    free(label);
    return is_it;
}

/* A table that has not changed since before there was a history has no record. */
static bool check_known(LakeReader *reader, const HistoryRecords *history, QualifiedName table,
                        Error *err)
{
    const TableVersion *version;

    for (size_t i = 0; i < history->records.count; i++)
        if (is_of(&history->records.items[i], table))
            return true;
    if (lake_reader_load(reader, (TableName){table.schema, table.name}, &version, err)) {
        cached_release(version);
        return true;
    }
    if (err->kind != ERROR_NOT_FOUND)
        return error_wrap(err, "cannot read %s.%s", table.schema, table.name);
    error_set(err, ERROR_NOT_FOUND, "the lake has no table %s.%s, and no record of one",
              table.schema, table.name);
    return error_hint(err, "give --table its name in the source or the lake; letter case counts");
}

static bool keep_tables(LakeReader *reader, QualifiedNames tables, HistoryRecords *history,
                        Error *err)
{
    size_t kept = 0;

    for (size_t i = 0; i < tables.count; i++)
        if (!check_known(reader, history, tables.items[i], err))
            return false;
    for (size_t i = 0; i < history->records.count; i++) {
        bool is_wanted = tables.count == 0;

        for (size_t table = 0; table < tables.count; table++)
            is_wanted |= is_of(&history->records.items[i], tables.items[table]);
        if (is_wanted)
            history->records.items[kept++] = history->records.items[i];
    }
    history->records.count = kept;
    return true;
}

bool schema_log_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    LakeAccess lake = {0};
    HistoryRecords history = {0};
    bool ok = lake_access_open(&lake, settings, open_store, NULL, err) &&
              lake_access_check(&lake, err) && lake_access_read(&lake, err) &&
              history_read(lake.reader, settings->pipeline.system_namespace, &history, err) &&
              keep_tables(lake.reader, settings->tables, &history, err);

    if (ok)
        (settings->json ? print_json : print_table)(history.records.items, history.records.count,
                                                    &history.arena);
    history_records_free(&history);
    lake_access_close(&lake);
    return ok;
}
