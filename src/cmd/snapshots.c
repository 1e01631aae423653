/* walberg snapshots: lists the times that a table can be read at. */
#include <inttypes.h>

#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "cmd/report.h"
#include "query/tables/timeline.h"

enum {
    CELL_TIME,
    CELL_ID,
    CELL_OPERATION,
    CELL_POSITION,
    CELL_ADDED,
    CELL_DELETED,
    CELL_ROWS,
    CELL_CURRENT,
    CELL_COUNT,
};

static const char *count_text(int64_t count, Arena *arena)
{
    return count >= 0 ? arena_printf(arena, "%" PRId64, count) : NULL;
}

static void fill_line(const TimelineEntry *entry, bool as_json, Arena *arena, const char **cells)
{
    cells[CELL_TIME] = report_time(entry->time_ms, arena);
    cells[CELL_ID] = arena_printf(arena, "%" PRId64, entry->id);
    cells[CELL_OPERATION] = entry->operation;
    cells[CELL_POSITION] = entry->position;
    cells[CELL_ADDED] = count_text(entry->added_rows, arena);
    cells[CELL_DELETED] = count_text(entry->deleted_rows, arena);
    cells[CELL_ROWS] = count_text(entry->rows, arena);
    if (as_json)
        cells[CELL_CURRENT] = entry->is_current ? "true" : "false";
    else
        cells[CELL_CURRENT] = entry->is_current ? "current" : "";
}

static void print(Timeline timeline, bool as_json, Arena *arena)
{
    const ReportColumn columns[CELL_COUNT] = {
        [CELL_TIME] = {"time", false},
        [CELL_ID] = {"snapshot", false}, /* many readers of JSON would round the number */
        [CELL_OPERATION] = {"operation", false},
        [CELL_POSITION] = {"position", false},
        [CELL_ADDED] = {"added", true},
        [CELL_DELETED] = {"deleted", true},
        [CELL_ROWS] = {"rows", true},
        [CELL_CURRENT] = {as_json ? "current" : "", true},
    };
    Report report = report_make(columns, CELL_COUNT, timeline.count, arena);

    for (size_t i = 0; i < timeline.count; i++)
        fill_line(&timeline.items[i], as_json, arena, report_line(&report, i));
    (as_json ? report_print_json : report_print_table)(&report);
}

bool snapshots_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    TableName name = {settings->tables.items[0].schema, settings->tables.items[0].name};
    LakeAccess lake = {0};
    Shelf *shelf = NULL;
    Arena arena = {0};
    Timeline timeline;
    bool ok = lake_access_open(&lake, settings, open_store, NULL, err) &&
              lake_access_check(&lake, err) && shelf_open(&lake.shelf, &shelf, err) &&
              timeline_list(shelf, name, &arena, &timeline, err);

    if (ok)
        print(timeline, settings->json, &arena);
    arena_free(&arena);
    shelf_close(shelf);
    lake_access_close(&lake);
    return ok;
}
