#include "source/mysql/copy/snapshot.h"

#include "base/text.h"
#include "source/copy_batch.h"
#include "source/mysql/copy/errors.h"
#include "source/mysql/copy/grants.h"
#include "source/mysql/copy/views.h"
#include "source/mysql/value/row.h"

/* Either is enough to be worth a connection. */
#define WORKER_BYTES_MIN (4 * MIB)
#define WORKER_CHUNKS_MIN 4

typedef struct {
    MyRowDecoder decoder;
    CopyBatch batch;

    /* For the table that it read last. */
    const MyTable *table;
    MyBinding *binding;
    const char *expressions;
    Arena arena;
} Worker;

typedef struct {
    const MyTable *table;
    MyRanges *ranges;
    size_t first_chunk;
} TablePlan;

typedef struct {
    SourceSnapshot base;
    const MyServer *server;
    TablePlan *tables;
    size_t table_count;
    LIST(Chunk) chunks;
    MyViews *views;
    char *position;
    Worker *workers;
} MySnapshot;

/* One that has changed meanwhile is for the news to tell of. */
bool my_check_readable(const MyServer *server, MyConnection *connection, const MyTable *table,
                       Error *err)
{
    if (my_grants_check_table(server, connection, &table->definition, err))
        return true;
    unsigned code = my_error_code(connection);

    return code == MY_ER_UNKNOWN_DATABASE || code == MY_ER_UNKNOWN_TABLE ||
           code == MY_ER_UNKNOWN_COLUMN || error_wrap(err, "cannot copy %s", table->base.label);
}

static bool plan_table(MySnapshot *snapshot, MyConnection *connection, size_t index, Error *err)
{
    TablePlan *plan = &snapshot->tables[index];

    if (!my_ranges_plan(snapshot->server, connection, &plan->table->definition, &plan->ranges, err))
        return false;
    size_t count = my_ranges_count(plan->ranges);

    plan->first_chunk = snapshot->chunks.count;
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(&snapshot->chunks, (Chunk){index, my_ranges_bytes(plan->ranges) / count});
    return true;
}

static bool plan_tables(MySnapshot *snapshot, const Flag *cancel, Error *err)
{
    MyConnection *connection;

    if (!my_server_connect(snapshot->server, cancel, &connection, err))
        return false;
    bool ok = true;

    for (size_t i = 0; ok && i < snapshot->table_count; i++)
        ok = plan_table(snapshot, connection, i, err);
    my_close(connection);
    return ok;
}

static size_t count_workers(const MySnapshot *snapshot, size_t workers_max)
{
    size_t count = snapshot->chunks.count;
    uint64_t bytes = 0;

    for (size_t i = 0; i < count; i++)
        bytes += snapshot->chunks.items[i].weight;
    uint64_t wanted = MAX_OF(count / WORKER_CHUNKS_MIN, bytes / WORKER_BYTES_MIN + 1);

    return MIN_OF(MIN_OF(wanted, count), workers_max);
}

static bool check_table_locks(const MySnapshot *snapshot, const Flag *cancel, Error *err)
{
    MyConnection *connection;
    const char *checked = NULL;
    bool ok = my_server_connect(snapshot->server, cancel, &connection, err);

    for (size_t i = 0; ok && i < snapshot->table_count; i++) {
        const char *space = snapshot->tables[i].table->definition.table.space;

        ok = text_equal(space, checked) ||
             my_grants_check_table_lock(snapshot->server, connection, space, err);
        checked = space;
    }
    my_close(connection);
    return ok;
}

/* `err` says why the views had no moment. MySQL can make one for each table by itself. */
static bool offer_table_locks(const MySnapshot *snapshot, const Flag *cancel, Error *err)
{
    Error lack;

    if (err->kind != ERROR_RETRY || snapshot->server->flavor != MY_FLAVOR_MYSQL)
        return false;
    if (check_table_locks(snapshot, cancel, &lack)) {
        err->kind = snapshot->table_count > 1 ? ERROR_CONFLICT : ERROR_RETRY;
    } else if (lack.kind == ERROR_USAGE && err->hint[0] != '\0') {
        Error first = *err;

        error_hint(err, "%s Or else %s", lack.hint, first.hint);
    }
    return false;
}

static bool open_views(MySnapshot *snapshot, size_t workers_max, const Flag *cancel, Error *err)
{
    const MyName *only =
        snapshot->table_count == 1 ? &snapshot->tables[0].table->definition.table : NULL;

    if (!my_views_open(snapshot->server, count_workers(snapshot, workers_max), only, cancel,
                       &snapshot->views, err))
        return offer_table_locks(snapshot, cancel, err);
    size_t count = my_views_count(snapshot->views);

    snapshot->position = my_position_text(my_views_position(snapshot->views));
    snapshot->workers = NEW_ARRAY(Worker, count);
    snapshot->base.plan =
        (SnapshotPlan){snapshot->position, snapshot->chunks.items, snapshot->chunks.count, count};
    for (size_t i = 0; i < count; i++)
        if (!my_execute(my_views_connection(snapshot->views, i), err, MY_COPY_SESSION_SQL))
            return false;
    return true;
}

bool my_snapshot_open(const MyServer *server, const SourceTable *const *tables, size_t count,
                      size_t workers_max, const Flag *cancel, SourceSnapshot **out, Error *err)
{
    MySnapshot *snapshot = NEW(MySnapshot);

    snapshot->server = server;
    snapshot->tables = NEW_ARRAY(TablePlan, count);
    snapshot->table_count = count;
    for (size_t i = 0; i < count; i++)
        snapshot->tables[i].table = (const MyTable *)tables[i];
    if (!plan_tables(snapshot, cancel, err) || !open_views(snapshot, workers_max, cancel, err)) {
        my_snapshot_close(&snapshot->base);
        return error_wrap(err, "starting a copy");
    }
    *out = &snapshot->base;
    return true;
}

static void leave_table(Worker *worker)
{
    my_binding_free(worker->binding);
    arena_free(&worker->arena);
    worker->binding = NULL;
    worker->table = NULL;
}

void my_snapshot_close(SourceSnapshot *base)
{
    MySnapshot *snapshot = (MySnapshot *)base;

    my_views_close(snapshot->views);
    for (size_t i = 0; i < base->plan.worker_count; i++) {
        leave_table(&snapshot->workers[i]);
        my_row_decoder_free(&snapshot->workers[i].decoder);
    }
    for (size_t i = 0; i < snapshot->table_count; i++)
        my_ranges_free(snapshot->tables[i].ranges);
    free(snapshot->workers);
    free(snapshot->position);
    free(snapshot->chunks.items);
    free(snapshot->tables);
    free(snapshot);
}

static bool enter_table(MySnapshot *snapshot, size_t index, const MyTable *table, Error *err)
{
    Worker *worker = &snapshot->workers[index];

    if (worker->table == table)
        return true;
    leave_table(worker);
    if (!my_bind_copy(snapshot->server, my_views_connection(snapshot->views, index), table,
                      &worker->binding, err))
        return false;
    worker->expressions = my_copy_expressions(snapshot->server, table, &worker->arena);
    worker->table = table;
    return true;
}

static bool take_row(void *context, const Slice *cells, Error *err)
{
    Worker *worker = context;
    Batch *rows = &worker->batch.rows;
    size_t size = 0;

    for (size_t i = 0; i < rows->column_count; i++)
        size += cells[i].size;
    return my_row_decode(&worker->decoder, worker->binding, cells, rows, err) &&
           copy_batch_end_row(&worker->batch, size, err);
}

static bool read_chunk(MySnapshot *snapshot, size_t index, const TablePlan *plan, size_t chunk,
                       const CopySink *sink, Error *err)
{
    Worker *worker = &snapshot->workers[index];
    MyScan scan = {worker->expressions, plan->table->definition.count, take_row, worker};

    worker->decoder.on_reject = sink->on_reject;
    worker->decoder.context = sink->context;
    worker->decoder.position = snapshot->position;
    worker->batch = (CopyBatch){.sink = sink};
    batch_init(&worker->batch.rows, &plan->table->base.schema);
    bool ok = my_views_scan(snapshot->views, index, plan->ranges, chunk - plan->first_chunk, &scan,
                            err) &&
              copy_batch_flush(&worker->batch, err);

    batch_free(&worker->batch.rows);
    return ok;
}

bool my_snapshot_read(SourceSnapshot *base, size_t worker, size_t chunk, const CopySink *sink,
                      Error *err)
{
    MySnapshot *snapshot = (MySnapshot *)base;
    const TablePlan *plan = &snapshot->tables[snapshot->chunks.items[chunk].table];

    return (enter_table(snapshot, worker, plan->table, err) &&
            read_chunk(snapshot, worker, plan, chunk, sink, err)) ||
           error_wrap(err, "copying %s", plan->table->base.label);
}

bool my_snapshot_horizon(SourceSnapshot *base, char **out, Error *err)
{
    MySnapshot *snapshot = (MySnapshot *)base;
    MyPosition now = {0};
    bool ok = my_views_now(snapshot->views, &now, err);

    if (ok)
        *out = my_position_text(&now);
    my_position_free(&now);
    return ok;
}

bool my_snapshot_watch(SourceSnapshot *base, Error *err)
{
    return my_views_watch(((MySnapshot *)base)->views, "a copy", err);
}
