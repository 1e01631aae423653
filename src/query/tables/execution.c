#include "query/tables/execution.h"

#include <ctype.h>
#include <inttypes.h>

#include "query/tables/scan_sql.h"
#include "query/tables/scan_tests.h"
#include "store/file_location.h"

/* With the files' names: room for about a million of those. */
#define QUERY_TEXT_MAX (128 * MIB)

struct Execution {
    Rows *rows;
    CacheLease fetched;
    CacheLease unpacked;
};

/* All that it takes to start. */
typedef struct {
    Engine *engine;
    Shelf *shelf;
    const Translation *translation;
    const ValueStyle *style;
    const Interrupt *interrupt;
    Arena arena;
    ScanPlan *plans;       /* for each scan */
    UnpackRequest *places; /* for each file that is read, scan after scan */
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

static bool locate_files(Start *start, Execution *execution, SqlError *err)
{
    LIST(CacheRequest) remote = {0};
    size_t count = 0;

    for (size_t scan = 0; scan < start->translation->scan_count; scan++)
        count += count_files_read(start, scan);
    UnpackRequest *place = start->places = ARENA_ARRAY(&start->arena, UnpackRequest, count);

    for (size_t scan = 0; scan < start->translation->scan_count; scan++) {
        for (size_t i = 0; i < count_files_read(start, scan); i++, place++) {
            const ScanFile *file = &start->plans[scan].files.items[i];

            *place = (UnpackRequest){file->location, file->bytes,
                                     file_location_path(file->location), NULL};
            if (place->path == NULL)
                LIST_PUSH(&remote, (CacheRequest){file->location, file->bytes, NULL});
        }
    }
    bool ok = file_cache_take(start->shelf->files, remote.items, remote.count, &start->arena,
                              &execution->fetched, err);

    for (size_t i = 0, next = 0; next < remote.count; i++)
        if (start->places[i].path == NULL)
            start->places[i].path = remote.items[next++].path;
    if (ok)
        unpacker_take(start->shelf->unpacker, start->places, count, &start->arena,
                      &execution->unpacked);
    free(remote.items);
    return ok;
}

static void end_leases(Execution *execution)
{
    cache_lease_end(&execution->fetched);
    cache_lease_end(&execution->unpacked);
}

/* DuckDB takes a common table expression inside a correlated subquery for correlated too, and then
 * joins each subquery over it with all outer rows. So a scan's text stands where it is named. */
static void put_scans(Buffer *out, const char *sql, const char *const *scans, size_t count)
{
    bool quoted = false;

    for (const char *at = sql; *at != '\0' && out->size <= QUERY_TEXT_MAX;) {
        if (!quoted && at > sql && strchr(" (", at[-1]) != NULL && at[0] == 's' &&
            isdigit((unsigned char)at[1])) {
            char *end;
            size_t index = strtoul(at + 1, &end, 10);

            CHECK(index < count);
            buffer_printf(out, "(%s)", scans[index]);
            at = end;
        } else {
            quoted ^= *at == '\'';
            buffer_append_byte(out, (uint8_t)*at++);
        }
    }
}

static bool write_sql(Start *start, SqlError *err)
{
    const Translation *translation = start->translation;
    const UnpackRequest *places = start->places;
    const char **scans = ARENA_ARRAY(&start->arena, const char *, translation->scan_count);
    Buffer *text = &start->sql.text;

    for (size_t i = 0; i < translation->scan_count; i++) {
        if (!scan_sql_append(&start->sql, start->shelf->cache, &translation->scans[i],
                             &start->plans[i], places, &err->error))
            return shelf_blame(name_of(table_of(start, i)), err);
        places += count_files_read(start, i);
        scans[i] = arena_slice_text(&start->arena, buffer_slice(text));
        text->size = 0;
    }
    put_scans(text, translation->sql, scans, translation->scan_count);
    if (text->size <= QUERY_TEXT_MAX)
        return true;
    sql_fail(err, SQLSTATE_TOO_COMPLEX,
             "the statement reads too many files, or one too many times");
    return sql_hint(err, "have the tables compacted, or name a subquery in WITH");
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
    bool ok = (plan_scans(&start, err) && locate_files(&start, execution, err) &&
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
        end_leases(execution);
    return true;
}

void execution_close(Execution *execution)
{
    if (execution == NULL)
        return;
    rows_close(execution->rows);
    end_leases(execution);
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
