#include "source/postgres/snapshot.h"

#include <inttypes.h>

#include "base/log.h"
#include "source/postgres/copy_text.h"
#include "source/postgres/row.h"
#include "source/postgres/slot.h"
#include "source/postgres/sql.h"

/* Small enough that a lock is held for a fraction of a second, and that workers end together. */
#define CHUNK_BYTES (16 * MIB)

/* How long someone may wait for a lock of ours. */
#define PATIENCE_SQL "interval '500 ms'"

/* For a value's length and state, and the room of a NULL. */
#define CELL_OVERHEAD_BYTES 16

typedef LIST(uint32_t) OidList;
typedef LIST(size_t) IndexList;

typedef struct {
    const PgTable *table;
    uint32_t oid;
    const char *sql_name; /* of the leaf, when the snapshot was opened; NULL if it was gone */
    uint64_t first_page;
    uint64_t end_page; /* 0 for the last range, which is open */
} PageRange;

typedef struct {
    Connection connection;
    RowDecoder rows;
    Cell cells[PG_COLUMNS_MAX];
} Worker;

typedef struct {
    SourceSnapshot base;
    Arena arena;
    const char *address;
    const Flag *cancel;
    char position[LSN_TEXT_SIZE];
    LIST(Chunk) chunks;
    LIST(PageRange) ranges; /* one for each chunk */
    Worker *workers;
    Buffer worker_pids;
    Connection watcher;
} PgSnapshot;

static bool add_worker(PgSnapshot *snapshot, const Server *server, const SlotExport *export,
                       Error *err)
{
    Worker *worker = &snapshot->workers[snapshot->base.plan.worker_count++];
    PGresult *result;

    /* Left to itself the planner may answer a range with a scan of the whole table. */
    if (!row_decoder_open(&worker->rows, server->encoding_name, err) ||
        !connection_open(&worker->connection, server->address, CONNECTION_SQL, snapshot->cancel,
                         err) ||
        !connection_query_row(&worker->connection, &result, err,
                              BEGIN_READING_SQL "set transaction snapshot '%s';"
                                                "set enable_seqscan = off;"
                                                "set max_parallel_workers_per_gather = 0;"
                                                "savepoint unlocked; select pg_backend_pid()",
                              export->snapshot))
        return false;
    buffer_printf(&snapshot->worker_pids, "%s%" PRId64, snapshot->worker_pids.size > 0 ? "," : "",
                  result_number(result, 0, 0));
    PQclear(result);
    return true;
}

/* `bytes` includes the values stored out of line, which take time to read but no pages here. */
static void add_chunks(PgSnapshot *snapshot, size_t table, PageRange range, uint64_t pages,
                       uint64_t bytes)
{
    uint64_t count = MAX_OF(MIN_OF(bytes / CHUNK_BYTES, pages), 1);

    for (uint64_t i = 0; i < count; i++) {
        range.first_page = pages * i / count;
        range.end_page = i + 1 < count ? pages * (i + 1) / count : 0;
        LIST_PUSH(&snapshot->chunks, (Chunk){table, bytes / count});
        LIST_PUSH(&snapshot->ranges, range);
    }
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
    PGresult *sizes = NULL;

    for (size_t i = 0; i < count; i++)
        list_leaves((const PgTable *)tables[i], i, &oids, &owners);
    bool ok = connection_query(&snapshot->workers[0].connection, &sizes, err,
                               "select pg_relation_size(id) / current_setting('block_size')::int,"
                               " pg_table_size(id), id::regclass"
                               " from unnest(%s) with ordinality t(id, n) order by n",
                               sql_oids(&snapshot->arena, oids.items, oids.count));

    for (size_t i = 0; ok && i < oids.count; i++) {
        PageRange range = {.table = (const PgTable *)tables[owners.items[i]], .oid = oids.items[i]};
        const char *name = PQgetvalue(sizes, (int)i, 2);

        /* With no search path every name is qualified, and a dropped table is just its number. */
        if (strchr(name, '.') != NULL)
            range.sql_name = arena_text(&snapshot->arena, name);
        add_chunks(snapshot, owners.items[i], range, (uint64_t)result_number(sizes, (int)i, 0),
                   (uint64_t)result_number(sizes, (int)i, 1));
    }
    PQclear(sizes);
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

    snapshot->address = server->address;
    snapshot->cancel = cancel;
    snapshot->workers = NEW_ARRAY(Worker, workers_max);
    bool ok =
        add_worker(snapshot, server, &export, err) && plan_chunks(snapshot, tables, count, err);
    while (ok && chunking->worker_count < MIN_OF(workers_max, snapshot->chunks.count))
        ok = add_worker(snapshot, server, &export, err);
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

/* pg_class is read as of the snapshot; the name and pg_relation_filenode are resolved as of now. */
static bool lock_leaf(Connection *connection, const PageRange *leaf, Arena *arena, Error *err)
{
    PGresult *result;

    if (leaf->sql_name == NULL)
        return error_set(err, ERROR_CONFLICT, "it was dropped after the copy began");
    if (!connection_query_row(
            connection, &result, err,
            "lock table only %s in access share mode;"
            "select exists (select from pg_class where oid = %u"
            " and oid = %s::regclass and relfilenode = pg_relation_filenode(oid))",
            leaf->sql_name, leaf->oid, sql_literal(arena, leaf->sql_name)))
        return false;
    bool unchanged = result_bool(result, 0, 0);
    PQclear(result);
    return unchanged || error_set(err, ERROR_CONFLICT, "it was rewritten after the copy began");
}

static bool request_rows(Connection *connection, const PageRange *range, Arena *arena, Error *err)
{
    const PgTable *table = range->table;
    Buffer select = {0};

    for (size_t i = 0; i < table->base.schema.count; i++)
        buffer_printf(&select, "%s %s", i == 0 ? "select" : ",",
                      sql_identifier(arena, table->columns[i].server_name));
    buffer_printf(&select, " from only %s where ctid >= '(%" PRIu64 ",0)'", range->sql_name,
                  range->first_page);
    if (range->end_page != 0)
        buffer_printf(&select, " and ctid < '(%" PRIu64 ",0)'", range->end_page);
    bool ok = connection_query(connection, NULL, err, "copy (%s) to stdout", buffer_text(&select));
    buffer_free(&select);
    return ok;
}

static bool hand_over(const CopySink *sink, Batch *batch, Error *err)
{
    bool ok = batch->count == 0 || sink->on_rows(sink->context, batch, err);

    batch_clear(batch);
    return ok;
}

static bool receive_rows(Worker *worker, const PgTable *table, const CopySink *sink, Batch *batch,
                         Error *err)
{
    size_t held_bytes = 0;

    for (;;) {
        char *line;
        int size = PQgetCopyData(worker->connection.pg, &line, 1);

        if (size < 0)
            return connection_finish(&worker->connection, NULL, err) && hand_over(sink, batch, err);
        if (size == 0) {
            if (!connection_wait(&worker->connection, err))
                return false;
            continue;
        }
        bool ok = copy_text_split((uint8_t *)line, (size_t)size, worker->cells, batch->column_count,
                                  err) &&
                  row_decode(&worker->rows, table, worker->cells, batch, err);
        PQfreemem(line);
        if (!ok)
            return false;
        batch_end_row(batch);
        held_bytes += (size_t)size + batch->column_count * CELL_OVERHEAD_BYTES;
        if (held_bytes >= sink->batch_bytes) {
            held_bytes = 0;
            if (!hand_over(sink, batch, err))
                return false;
        }
    }
}

static bool table_was_altered(const Connection *connection)
{
    return connection_failed_with(connection, SQLSTATE_UNDEFINED_TABLE) ||
           connection_failed_with(connection, SQLSTATE_UNDEFINED_COLUMN) ||
           connection_failed_with(connection, SQLSTATE_UNDEFINED_SCHEMA);
}

static bool read_range(Worker *worker, const PageRange *range, const CopySink *sink, Error *err)
{
    Connection *connection = &worker->connection;
    Arena arena = {0};
    Batch batch;

    batch_init(&batch, &range->table->base.schema);
    bool ok = lock_leaf(connection, range, &arena, err) &&
              request_rows(connection, range, &arena, err) &&
              receive_rows(worker, range->table, sink, &batch, err);
    batch_free(&batch);
    arena_free(&arena);
    if (!ok && table_was_altered(connection))
        err->kind = ERROR_CONFLICT;
    if (!ok && connection_failed_with(connection, SQLSTATE_NO_PRIVILEGE))
        error_hint(err,
                   "let walberg's user read all of its rows: GRANT SELECT, and BYPASSRLS if it "
                   "has row-level security");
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
    const PageRange *range = &snapshot->ranges.items[chunk];
    Error loss;

    worker->rows.on_reject = sink->on_reject;
    worker->rows.context = sink->context;
    worker->rows.position = snapshot->position;
    bool ok = read_range(worker, range, sink, err);
    bool is_lost = !ok && (err->kind == ERROR_RETRY || err->kind == ERROR_CANCELLED);

    if (is_lost || !skip_rows(&worker->connection, &loss) ||
        !connection_query(&worker->connection, NULL, &loss, "rollback to unlocked")) {
        connection_close(&worker->connection); /* which lets go of the lock too */
        if (!is_lost)
            error_set(err, ERROR_RETRY, "%s", loss.message);
        ok = false;
    }
    return ok || error_wrap(err, "copying %s", range->table->base.label);
}

/* A cancel would not reach a server process that is blocked on sending to us. */
bool pg_snapshot_watch(SourceSnapshot *base, Error *err)
{
    PgSnapshot *snapshot = (PgSnapshot *)base;
    PGresult *stopped;

    if (snapshot->watcher.pg == NULL && !connection_open(&snapshot->watcher, snapshot->address,
                                                         CONNECTION_SQL, snapshot->cancel, err))
        return false;
    if (!connection_query(&snapshot->watcher, &stopped, err,
                          "select pg_terminate_backend(pid) from (select distinct held.pid"
                          " from pg_locks held join pg_locks wanted using (database, relation)"
                          " where held.granted and held.pid in (%s) and not wanted.granted"
                          " and wanted.mode = 'AccessExclusiveLock'"
                          " and wanted.waitstart < clock_timestamp() - " PATIENCE_SQL ") blocking",
                          buffer_text(&snapshot->worker_pids))) {
        connection_close(&snapshot->watcher);
        return error_wrap(err, "looking for statements that the copy blocks");
    }
    if (PQntuples(stopped) > 0)
        log_warn("a copy was blocking a statement that needs its table alone, and gave way");
    PQclear(stopped);
    return true;
}
