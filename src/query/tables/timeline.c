#include "query/tables/timeline.h"

#include "base/text.h"
#include "query/tables/shelf.h"

static bool count_by_plan(Shelf *shelf, const TableVersion *version, const TableSnapshot *snapshot,
                          int64_t *rows, Error *err)
{
    ScanPlan plan;
    bool ok = lake_reader_plan(shelf->reader, version, snapshot, (ColumnTests){0}, &plan, err);

    *rows = ok ? 0 : -1;
    for (size_t i = 0; ok && i < plan.files.count; i++)
        if (__builtin_add_overflow(*rows, plan.files.items[i].live_rows, rows))
            ok = error_set(err, ERROR_FATAL, "its files have too many rows to count");
    scan_plan_free(&plan);
    return ok || err->kind == ERROR_DECISION;
}

/* Other engines may delete a row twice, and keep deletes of files that are gone. We do neither. */
static bool count_by_summary(const TableSnapshot *snapshot, const TimelineEntry *entry,
                             int64_t rows_before, int64_t *rows)
{
    *rows = snapshot->stored_rows;
    if (snapshot->delete_file_count == 0 && snapshot->stored_rows >= 0)
        return true;
    *rows = rows_before;
    if (rows_before < 0 || text_equal(snapshot->operation, "replace"))
        return rows_before >= 0;
    return entry->position != NULL && snapshot->dropped_rows == 0 && snapshot->deleted_rows >= 0 &&
           !__builtin_add_overflow(rows_before, snapshot->added_rows - snapshot->deleted_rows,
                                   rows);
}

/* `rows_before` is -1 if the parent has expired. */
static void count_changes(const TableSnapshot *snapshot, int64_t rows_before, TimelineEntry *entry)
{
    bool is_rewrite = text_equal(snapshot->operation, "replace");
    int64_t all;

    entry->added_rows = is_rewrite ? 0 : snapshot->added_rows;
    entry->deleted_rows = -1;
    if (is_rewrite)
        entry->deleted_rows = 0;
    else if (rows_before >= 0 && entry->added_rows >= 0 && entry->rows >= 0 &&
             !__builtin_add_overflow(rows_before, entry->added_rows, &all))
        entry->deleted_rows = MAX_OF(all - entry->rows, -1);
    else if (snapshot->dropped_rows == 0)
        entry->deleted_rows = snapshot->deleted_rows;
}

static int64_t rows_of_parent(const TimelineEntry *earlier, size_t count, int64_t parent_id)
{
    for (size_t i = count; parent_id != 0 && i > 0; i--)
        if (earlier[i - 1].id == parent_id)
            return earlier[i - 1].rows;
    return parent_id == 0 ? 0 : -1;
}

static bool fill(Shelf *shelf, const TableVersion *version, Arena *arena, TimelineEntry *entries,
                 Error *err)
{
    for (size_t i = 0; i < version->snapshot_count; i++) {
        const TableSnapshot *snapshot = &version->snapshots[i];
        const char *position = version_stamp(version, snapshot, NULL).position;
        int64_t rows_before = rows_of_parent(entries, i, snapshot->parent_id);
        TimelineEntry *entry = &entries[i];

        *entry = (TimelineEntry){
            .id = snapshot->id,
            .time_ms = snapshot->time_ms,
            .operation = arena_text(arena, snapshot->operation),
            .position = arena_optional_text(arena, position),
            .is_current = snapshot == version->current,
        };
        if (!count_by_summary(snapshot, entry, rows_before, &entry->rows) &&
            !count_by_plan(shelf, version, snapshot, &entry->rows, err))
            return false;
        count_changes(snapshot, rows_before, entry);
    }
    return true;
}

bool timeline_list(Shelf *shelf, TableName name, Arena *arena, Timeline *out, Error *err)
{
    const TableVersion *version;

    if (!lake_reader_load(shelf->reader, name, &version, err)) {
        if (err->kind != ERROR_NOT_FOUND)
            return error_wrap(err, "cannot read %s.%s", name.space, name.name);
        error_set(err, ERROR_NOT_FOUND, "the lake has no table %s.%s", name.space, name.name);
        return error_hint(err, "give --table the name that it has in the lake; letter case counts");
    }
    TimelineEntry *entries = ARENA_ARRAY(arena, TimelineEntry, version->snapshot_count);
    bool ok = fill(shelf, version, arena, entries, err) ||
              error_wrap(err, "counting the rows of %s.%s", name.space, name.name);

    *out = (Timeline){entries, version->snapshot_count};
    cached_release(version);
    return ok;
}
