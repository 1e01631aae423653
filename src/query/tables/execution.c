#include "query/tables/execution.h"

#include <inttypes.h>

#include "query/tables/scan_sql.h"
#include "query/tables/scan_tests.h"
#include "store/file_location.h"

struct Execution {
    Rows *rows;
    CacheLease lease;
};

/* All that it takes to start. */
typedef struct {
    Engine *engine;
    Shelf *shelf;
    const Translation *translation;
    const ValueStyle *style;
    const Interrupt *interrupt;
    Arena arena;
    ScanPlan *plans;     /* for each scan */
    const char ***paths; /* for each file of each plan */
    ScanSql sql;
} Start;

static const MomentTable *table_of(const Start *start, size_t scan)
{
    return (const MomentTable *)start->translation->scans[scan].relation;
}

static TableName name_of(const MomentTable *table)
{
    return (TableName){table->relation.schema, table->relation.name};
}

static bool has_expired(Shelf *shelf, const MomentTable *table)
{
    const TableVersion *now;
    Error err;

    if (table->snapshot == NULL || !lake_reader_load(shelf->reader, name_of(table), &now, &err))
        return table->snapshot != NULL && err.kind == ERROR_NOT_FOUND;
    bool is_gone = version_snapshot(now, table->snapshot->id) == NULL;

    cached_release(now);
    return is_gone;
}

/* A file that is gone is no damage if a snapshot has been removed since the moment. */
static bool explain_missing(const Start *start, SqlError *err)
{
    for (size_t i = 0; err->error.kind == ERROR_NOT_FOUND && i < start->translation->scan_count;
         i++) {
        const MomentTable *table = table_of(start, i);

        if (!has_expired(start->shelf, table))
            continue;
        sql_fail(err, SQLSTATE_SNAPSHOT_TOO_OLD,
                 "the snapshot %" PRId64 " of %s.%s has been removed since the transaction began",
                 table->snapshot->id, table->relation.schema, table->relation.name);
        return sql_hint(err, "try again in a new transaction");
    }
    return false;
}

static bool plan_scans(Start *start, SqlError *err)
{
    size_t count = start->translation->scan_count;
    ColumnTests *tests = ARENA_ARRAY(&start->arena, ColumnTests, count);

    start->plans = ARENA_ARRAY(&start->arena, ScanPlan, count);
    for (size_t i = 0; i < count; i++) {
        if (table_of(start, i)->obstacle != NULL) {
            *err = *table_of(start, i)->obstacle;
            return false;
        }
    }
    if (!scan_tests_evaluate(start->engine, start->translation, start->style, start->interrupt,
                             &start->arena, tests, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        const MomentTable *table = table_of(start, i);

        if (!lake_reader_plan(start->shelf->reader, table->version, table->snapshot, tests[i],
                              &start->plans[i], &err->error))
            return shelf_blame(name_of(table), err);
    }
    return true;
}

static size_t count_files_read(const Start *start, size_t scan)
{
    return scan_reads_files(&start->translation->scans[scan]) ? start->plans[scan].files.count : 0;
}

static bool locate_files(Start *start, CacheLease *lease, SqlError *err)
{
    LIST(CacheRequest) requests = {0};
    LIST(const char **) places = {0};

    start->paths = ARENA_ARRAY(&start->arena, const char **, start->translation->scan_count);
    for (size_t scan = 0; scan < start->translation->scan_count; scan++) {
        size_t count = count_files_read(start, scan);
        const char **paths = ARENA_ARRAY(&start->arena, const char *, count);

        start->paths[scan] = paths;
        for (size_t i = 0; i < count; i++) {
            const ScanFile *file = &start->plans[scan].files.items[i];

            paths[i] = file_location_path(file->location);
            if (paths[i] != NULL)
                continue;
            LIST_PUSH(&requests, (CacheRequest){file->location, file->bytes, NULL});
            LIST_PUSH(&places, &paths[i]);
        }
    }
    bool ok = file_cache_take(start->shelf->files, requests.items, requests.count, &start->arena,
                              lease, err);

    for (size_t i = 0; i < places.count; i++)
        *places.items[i] = requests.items[i].path;
    free(requests.items);
    free(places.items);
    return ok;
}

static bool write_sql(Start *start, SqlError *err)
{
    const Translation *translation = start->translation;
    Buffer *text = &start->sql.text;

    for (size_t i = 0; i < translation->scan_count; i++) {
        buffer_printf(text, "%s s%zu AS NOT MATERIALIZED (", i == 0 ? "WITH" : ",", i);
        if (!scan_sql_append(&start->sql, start->shelf->cache, &translation->scans[i],
                             &start->plans[i], start->paths[i], &err->error))
            return shelf_blame(name_of(table_of(start, i)), err);
        buffer_append_text(text, ") ");
    }
    buffer_append_text(text, translation->sql);
    return true;
}

static bool run(Start *start, Rows **out, SqlError *err)
{
    const Translation *translation = start->translation;
    Output *outputs = ARENA_ARRAY(&start->arena, Output, translation->column_count);

    for (size_t i = 0; i < translation->column_count; i++)
        outputs[i] = (Output){translation->columns[i].held, translation->columns[i].binary};
    EngineQuery query = {
        .sql = buffer_text(&start->sql.text),
        .outputs = outputs,
        .output_count = translation->column_count,
        .deletes = start->sql.deletes.items,
        .delete_count = start->sql.deletes.count,
        .style = *start->style,
    };

    return engine_run(start->engine, &query, start->interrupt, out, err);
}

static void start_free(Start *start)
{
    for (size_t i = 0; i < start->translation->scan_count; i++)
        scan_plan_free(&start->plans[i]);
    scan_sql_free(&start->sql);
    arena_free(&start->arena);
}

bool execution_start(Engine *engine, Moment *moment, const Translation *translation,
                     const ValueStyle *style, const Interrupt *interrupt, Execution **out,
                     SqlError *err)
{
    Start start = {engine, moment_shelf(moment), translation, style, interrupt, .arena = {0}};
    Execution *execution = NEW(Execution);
    ShelfVisit visit;

    shelf_enter(start.shelf, interrupt, &visit);
    bool ok = (plan_scans(&start, err) && locate_files(&start, &execution->lease, err) &&
               write_sql(&start, err)) ||
              explain_missing(&start, err);

    ok = shelf_leave(&visit, ok, err) && run(&start, &execution->rows, err);
    start_free(&start);
    if (ok)
        *out = execution;
    else
        execution_close(execution);
    return ok;
}

bool execution_next(Execution *execution, const Interrupt *interrupt, Slice *message, SqlError *err)
{
    if (!rows_next(execution->rows, interrupt, message, err))
        return false;
    if (message->size == 0)
        cache_lease_end(&execution->lease);
    return true;
}

void execution_close(Execution *execution)
{
    if (execution == NULL)
        return;
    rows_close(execution->rows);
    cache_lease_end(&execution->lease);
    free(execution);
}

static void explain_scan(const Start *start, size_t scan, Buffer *out)
{
    const MomentTable *table = table_of(start, scan);
    const ScanPlan *plan = &start->plans[scan];
    size_t count = count_files_read(start, scan);
    uint64_t rows = 0;
    uint64_t bytes = 0;

    for (size_t i = 0; i < plan->files.count; i++) {
        rows += plan->files.items[i].live_rows;
        bytes += i < count ? plan->files.items[i].bytes : 0;
    }
    buffer_printf(out,
                  "Lake Scan on %s.%s  (snapshot=%" PRId64 " files=%zu/%" PRIu64 " bytes=%" PRIu64
                  " rows=%" PRIu64 ")\n",
                  table->relation.schema, table->relation.name,
                  table->snapshot != NULL ? table->snapshot->id : 0, count, plan->file_count, bytes,
                  rows);
}

bool execution_explain(Engine *engine, Moment *moment, const Translation *translation,
                       const ValueStyle *style, const Interrupt *interrupt, Buffer *out,
                       SqlError *err)
{
    Start start = {engine, moment_shelf(moment), translation, style, interrupt, .arena = {0}};
    ShelfVisit visit;

    shelf_enter(start.shelf, interrupt, &visit);
    bool ok = plan_scans(&start, err) || explain_missing(&start, err);

    for (size_t i = 0; ok && i < translation->scan_count; i++)
        explain_scan(&start, i, out);
    start_free(&start);
    return shelf_leave(&visit, ok, err);
}
