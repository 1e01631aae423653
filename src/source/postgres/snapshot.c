#include "source/postgres/snapshot.h"

#include "source/copy_batch.h"
#include "source/postgres/copy_text.h"
#include "source/postgres/page_range.h"
#include "source/postgres/row.h"
#include "source/postgres/slot.h"
#include "source/postgres/sql.h"

typedef LIST(uint32_t) OidList;
typedef LIST(size_t) IndexList;

typedef struct {
    Connection connection;
    RowDecoder rows;
    Cell cells[PG_COLUMNS_MAX];
} Worker;

typedef struct {
    SourceSnapshot base;
    Arena arena;
    const Server *server;
    const SourceTable **tables;
    const Flag *cancel;
    char position[LSN_TEXT_SIZE];
    LIST(Chunk) chunks;
    PageRanges ranges; /* one for each chunk */
    Worker *workers;
    Buffer worker_pids;
    Connection watcher;
} PgSnapshot;

static bool add_worker(PgSnapshot *snapshot, const SlotExport *export, Error *err)
{
    Worker *worker = &snapshot->workers[snapshot->base.plan.worker_count++];
    int pid;

    if (!row_decoder_open(&worker->rows, snapshot->server->encoding_name, err) ||
        !page_range_connect(snapshot->server, &worker->connection, export->snapshot,
                            snapshot->cancel, &pid, err))
        return false;
    buffer_printf(&snapshot->worker_pids, "%s%d", snapshot->worker_pids.size > 0 ? "," : "", pid);
    return true;
}

static bool read_view(PgSnapshot *snapshot, Error *err)
{
    PGresult *result;

    if (!connection_query_row(&snapshot->workers[0].connection, &result, err,
                              "select txid_current_snapshot()"))
        return false;
    snapshot->base.view = arena_text(&snapshot->arena, PQgetvalue(result, 0, 0));
    PQclear(result);
    return true;
}

/* Of a table that is missing some leaves, only those are wanted. */
static void list_leaves(const PgTable *table, size_t index, OidList *oids, IndexList *owners)
{
    bool is_partial = false;

    for (size_t i = 0; i < table->leaf_count; i++)
        is_partial |= table->leaves[i].is_missing;
    for (size_t i = 0; i < table->leaf_count; i++) {
        if (is_partial && !table->leaves[i].is_missing)
            continue;
        LIST_PUSH(oids, table->leaves[i].oid);
        LIST_PUSH(owners, index);
    }
}

static bool plan_chunks(PgSnapshot *snapshot, const SourceTable *const *tables, size_t count,
                        Error *err)
{
    OidList oids = {0};
    IndexList owners = {0};

    snapshot->tables = ARENA_ARRAY(&snapshot->arena, const SourceTable *, count);
    for (size_t i = 0; i < count; i++) {
        snapshot->tables[i] = tables[i];
        list_leaves((const PgTable *)tables[i], i, &oids, &owners);
    }
    bool ok = page_ranges_cut(&snapshot->workers[0].connection, oids.items, oids.count,
                              &snapshot->arena, &snapshot->ranges, err);

    for (size_t i = 0; ok && i < snapshot->ranges.count; i++) {
        const PageRange *range = &snapshot->ranges.items[i];

        CHECK(range->leaf < owners.count);
        LIST_PUSH(&snapshot->chunks, (Chunk){owners.items[range->leaf], range->bytes});
    }
    free(oids.items);
    free(owners.items);
    return ok;
}

bool pg_snapshot_open(const Server *server, const SourceTable *const *tables, size_t count,
                      size_t workers_max, const Flag *cancel, SourceSnapshot **out, Error *err)
{
    SlotExport export;

    if (!slot_export_open(&export, server, cancel, err))
        return false;
    PgSnapshot *snapshot = NEW(PgSnapshot);
    SnapshotPlan *chunking = &snapshot->base.plan;

    snapshot->server = server;
    snapshot->cancel = cancel;
    snapshot->workers = NEW_ARRAY(Worker, workers_max);
    bool ok = add_worker(snapshot, &export, err) && read_view(snapshot, err) &&
              plan_chunks(snapshot, tables, count, err);
    while (ok && chunking->worker_count < MIN_OF(workers_max, snapshot->chunks.count))
        ok = add_worker(snapshot, &export, err);
    chunking->position = lsn_format(export.position, snapshot->position);
    chunking->chunks = snapshot->chunks.items;
    chunking->chunk_count = snapshot->chunks.count;
    slot_export_close(&export);
    if (!ok) {
        pg_snapshot_close(&snapshot->base);
        return error_wrap(err, "starting a copy");
    }
    *out = &snapshot->base;
    return true;
}

void pg_snapshot_close(SourceSnapshot *base)
{
    PgSnapshot *snapshot = (PgSnapshot *)base;

    for (size_t i = 0; i < base->plan.worker_count; i++) {
        connection_close(&snapshot->workers[i].connection);
        row_decoder_close(&snapshot->workers[i].rows);
    }
    connection_close(&snapshot->watcher);
    buffer_free(&snapshot->worker_pids);
    arena_free(&snapshot->arena);
    free(snapshot->workers);
    free(snapshot->chunks.items);
    free(snapshot->ranges.items);
    free(snapshot);
}

static bool request_rows(Connection *connection, const PgTable *table, const PageRange *range,
                         Error *err)
{
    Arena arena = {0};
    Buffer columns = {0};

    for (size_t i = 0; i < pg_table_width(table); i++)
        buffer_printf(&columns, "%st.%s", i > 0 ? ", " : "",
                      sql_identifier(&arena, table->columns[i].server_name));
    bool ok = page_range_request(connection, range, buffer_text(&columns), "text", err);

    buffer_free(&columns);
    arena_free(&arena);
    return ok;
}

static bool receive_rows(Worker *worker, const PgTable *table, CopyBatch *batch, Error *err)
{
    Batch *rows = &batch->rows;

    for (;;) {
        char *line;
        int size = PQgetCopyData(worker->connection.pg, &line, 1);

        if (size < 0)
            return connection_finish(&worker->connection, NULL, err) &&
                   copy_batch_flush(batch, err);
        if (size == 0) {
            if (!connection_wait(&worker->connection, err))
                return false;
            continue;
        }
        bool ok = copy_text_split((uint8_t *)line, (size_t)size, worker->cells, rows->column_count,
                                  err) &&
                  row_decode(&worker->rows, table, worker->cells, rows, err);
        PQfreemem(line);
        if (!ok || !copy_batch_end_row(batch, (size_t)size, err))
            return false;
    }
}

static bool read_range(Worker *worker, const PgTable *table, const PageRange *range,
                       const CopySink *sink, Error *err)
{
    Connection *connection = &worker->connection;
    CopyBatch batch = {.sink = sink};

    batch_init(&batch.rows, &table->base.schema);
    bool ok = page_range_lock(connection, range, err) &&
              request_rows(connection, table, range, err) &&
              receive_rows(worker, table, &batch, err);
    batch_free(&batch.rows);
    if (!ok)
        page_range_explain(connection, err);
    return ok;
}

/* Reads the rest of a chunk that we have failed in, so that the connection can go on. */
static bool skip_rows(Connection *connection, Error *err)
{
    while (PQtransactionStatus(connection->pg) == PQTRANS_ACTIVE) {
        char *line;
        int size = PQgetCopyData(connection->pg, &line, 1);

        if (size > 0)
            PQfreemem(line);
        else if (size == 0 ? !connection_wait(connection, err)
                           : !connection_finish(connection, NULL, err))
            return false;
    }
    return true;
}

bool pg_snapshot_read(SourceSnapshot *base, size_t worker_index, size_t chunk, const CopySink *sink,
                      Error *err)
{
    PgSnapshot *snapshot = (PgSnapshot *)base;
    Worker *worker = &snapshot->workers[worker_index];
    const PgTable *table = (const PgTable *)snapshot->tables[snapshot->chunks.items[chunk].table];
    Error loss;

    worker->rows.on_reject = sink->on_reject;
    worker->rows.context = sink->context;
    worker->rows.position = snapshot->position;
    bool ok = read_range(worker, table, &snapshot->ranges.items[chunk], sink, err);
    bool is_lost = !ok && (err->kind == ERROR_RETRY || err->kind == ERROR_CANCELLED);

    if (is_lost || !skip_rows(&worker->connection, &loss) ||
        !page_range_unlock(&worker->connection, &loss)) {
        connection_close(&worker->connection); /* which lets go of the lock too */
        if (!is_lost)
            error_set(err, ERROR_RETRY, "%s", loss.message);
        ok = false;
    }
    return ok || error_wrap(err, "copying %s", table->base.label);
}

bool pg_snapshot_watch(SourceSnapshot *base, Error *err)
{
    PgSnapshot *snapshot = (PgSnapshot *)base;
    Connection *watcher = &snapshot->watcher;

    if ((watcher->pg != NULL ||
         server_connect(snapshot->server, watcher, CONNECTION_SQL, snapshot->cancel, err)) &&
        page_ranges_give_way(watcher, buffer_text(&snapshot->worker_pids), "a copy", err))
        return true;
    connection_close(watcher);
    return false;
}
