/* walberg snapshots: lists the times that a table can be read at. */
#include <inttypes.h>
#include <time.h>

#include "base/text.h"
#include "cmd/command.h"
#include "cmd/lake_access.h"
#include "query/tables/timeline.h"

enum {
    CELL_TIME,
    CELL_ID,
    CELL_OPERATION,
    CELL_POSITION,
    CELL_ADDED, /* this and those below are counts */
    CELL_DELETED,
    CELL_ROWS,
    CELL_COUNT,
};

enum {
    TIME_TEXT_SIZE = 64
};

/* NULL where there is no value. */
typedef struct {
    const char *cells[CELL_COUNT];
} Line;

static const Line heading = {
    {"time", "snapshot", "operation", "position", "added", "deleted", "rows"}};

/* As walberg.as_of takes it. */
static const char *time_text(int64_t time_ms, Arena *arena)
{
    time_t seconds = time_ms / 1000;
    char text[TIME_TEXT_SIZE];
    struct tm parts;

    if (time_ms < 0 || gmtime_r(&seconds, &parts) == NULL ||
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts) == 0)
        return NULL;
    return arena_printf(arena, "%s.%03dZ", text, (int)(time_ms % 1000));
}

static const char *count_text(int64_t count, Arena *arena)
{
    return count >= 0 ? arena_printf(arena, "%" PRId64, count) : NULL;
}

static Line line_of(const TimelineEntry *entry, Arena *arena)
{
    return (Line){{
        [CELL_TIME] = time_text(entry->time_ms, arena),
        [CELL_ID] = arena_printf(arena, "%" PRId64, entry->id),
        [CELL_OPERATION] = entry->operation,
        [CELL_POSITION] = entry->position,
        [CELL_ADDED] = count_text(entry->added_rows, arena),
        [CELL_DELETED] = count_text(entry->deleted_rows, arena),
        [CELL_ROWS] = count_text(entry->rows, arena),
    }};
}

/* An id is a string, since many readers of JSON would round it. */
static void append_json(const Line *lines, Timeline timeline, Buffer *out)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < timeline.count; i++) {
        buffer_append_text(out, i > 0 ? ",\n  {" : "\n  {");
        for (size_t cell = 0; cell < CELL_COUNT; cell++) {
            const char *text = lines[i].cells[cell];

            buffer_printf(out, "\"%s\": ", heading.cells[cell]);
            if (text == NULL || cell >= CELL_ADDED)
                buffer_append_text(out, text != NULL ? text : "null");
            else
                text_append_json(out, slice_of_text(text));
            buffer_append_text(out, ", ");
        }
        buffer_printf(out, "\"current\": %s}", timeline.items[i].is_current ? "true" : "false");
    }
    buffer_append_text(out, "\n]\n");
}

static void append_line(const Line *line, const size_t *widths, const char *mark, Buffer *out)
{
    for (size_t cell = 0; cell < CELL_COUNT; cell++) {
        Slice text = slice_of_text(line->cells[cell] != NULL ? line->cells[cell] : "-");
        int padding = (int)(widths[cell] - text.size);

        buffer_printf(out, "%s%*s", cell > 0 ? "  " : "", cell >= CELL_ADDED ? padding : 0, "");
        text_append_printable(out, text);
        buffer_printf(out, "%*s", cell >= CELL_ADDED ? 0 : padding, "");
    }
    buffer_printf(out, "%s\n", mark);
}

static void append_table(const Line *lines, Timeline timeline, Buffer *out)
{
    size_t widths[CELL_COUNT];

    for (size_t cell = 0; cell < CELL_COUNT; cell++) {
        widths[cell] = strlen(heading.cells[cell]);
        for (size_t i = 0; i < timeline.count; i++)
            if (lines[i].cells[cell] != NULL)
                widths[cell] = MAX_OF(widths[cell], strlen(lines[i].cells[cell]));
    }
    append_line(&heading, widths, "", out);
    for (size_t i = 0; i < timeline.count; i++)
        append_line(&lines[i], widths, timeline.items[i].is_current ? "  current" : "", out);
}

static void print(Timeline timeline, bool as_json, Arena *arena)
{
    Line *lines = ARENA_ARRAY(arena, Line, timeline.count);
    Buffer text = {0};

    for (size_t i = 0; i < timeline.count; i++)
        lines[i] = line_of(&timeline.items[i], arena);
    (as_json ? append_json : append_table)(lines, timeline, &text);
    (void)fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

bool snapshots_run(const Settings *settings, StoreOpener *open_store, Error *err)
{
    TableName name = {settings->table.schema, settings->table.name};
    LakeAccess lake = {0};
    Shelf *shelf = NULL;
    Arena arena = {0};
    Timeline timeline;
    bool ok = lake_access_open(&lake, settings, open_store, NULL, err) &&
              lake_access_check(&lake, err) && shelf_open(&lake.shelf, &shelf, err) &&
              timeline_read(shelf, name, &arena, &timeline, err);

    if (ok)
        print(timeline, settings->json, &arena);
    arena_free(&arena);
    shelf_close(shelf);
    lake_access_close(&lake);
    return ok;
}
