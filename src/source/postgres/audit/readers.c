#include "source/postgres/audit/readers.h"

#include "base/text.h"

#define BATCH_BYTES (128 * KIB) /* stays in the processor's cache until it is hashed */

typedef struct {
    Connection connection;
    Encoding *encoding;
    atomic_int pid; /* of its server process; 0 while it has none */
} AuditReader;

struct AuditReaders {
    Server *server;
    const Catalog *catalog;
    const char *snapshot;
    const Flag *cancel;
    AuditReader *items;
    size_t count;
};

AuditReaders *audit_readers_create(Server *server, const Catalog *catalog, const char *snapshot,
                                   size_t count)
{
    AuditReaders *readers = NEW(AuditReaders);

    *readers = (AuditReaders){
        server, catalog, snapshot, server->control.cancel, NEW_ARRAY(AuditReader, count), count};
    return readers;
}

static void disconnect(AuditReader *reader)
{
    reader->pid = 0;
    connection_close(&reader->connection);
}

void audit_readers_free(AuditReaders *readers)
{
    if (readers == NULL)
        return;
    for (size_t i = 0; i < readers->count; i++) {
        disconnect(&readers->items[i]);
        encoding_close(readers->items[i].encoding);
    }
    free(readers->items);
    free(readers);
}

static bool connect_reader(const AuditReaders *readers, AuditReader *reader, Error *err)
{
    const Server *server = readers->server;
    int pid;

    if ((reader->encoding == NULL &&
         !encoding_open(server->encoding_name, &reader->encoding, err)) ||
        !page_range_connect(server, &reader->connection, readers->snapshot, readers->cancel, &pid,
                            err))
        return false;
    reader->pid = pid;
    return true;
}

/* A query finds columns by their names of the moment, whatever its snapshot. The lock keeps those
 * as they are, and new columns come last. */
static bool check_names(Connection *connection, const Relation *leaf, const PageRange *range,
                        Error *err)
{
    PGresult *result;

    if (!connection_query(connection, &result, err, "select * from only %s limit 0",
                          range->sql_name))
        return false;
    bool is_same = (size_t)PQnfields(result) >= leaf->attribute_count;

    for (size_t i = 0; is_same && i < leaf->attribute_count; i++)
        is_same = (uint32_t)PQftablecol(result, (int)i) == leaf->attributes[i].number &&
                  text_equal(PQfname(result, (int)i), leaf->attributes[i].server_name);
    PQclear(result);
    return is_same || error_set(err, ERROR_CONFLICT,
                                "a column was dropped or renamed after the snapshot was taken");
}

static bool hand_over(RowVisitor visitor, Batch *rows, Error *err)
{
    bool ok = visitor.on_rows(visitor.context, rows, err);

    batch_clear(rows);
    return ok;
}

static bool receive_rows(Connection *connection, BinaryCopy *copy, Batch *rows, RowVisitor visitor,
                         Error *err)
{
    bool ok = true;

    for (size_t held_bytes = 0; ok;) {
        char *message;
        int size = PQgetCopyData(connection->pg, &message, 1);

        if (size < 0)
            return connection_finish(connection, NULL, err) && hand_over(visitor, rows, err);
        if (size == 0) {
            ok = connection_wait(connection, err);
            continue;
        }
        ok = copy_binary_parse(copy, slice_make(message, (size_t)size), rows, err);
        PQfreemem(message);
        held_bytes += (size_t)size;
        if (ok && held_bytes >= BATCH_BYTES) {
            held_bytes = 0;
            ok = hand_over(visitor, rows, err);
        }
    }
    return false;
}

static bool read_range(AuditReader *reader, const Audited *table, const Relation *leaf,
                       const PageRange *range, RowVisitor visitor, Error *err)
{
    Connection *connection = &reader->connection;
    BinaryCopy copy = {.wires = table->wires, .encoding = reader->encoding};
    Batch rows;

    batch_init(&rows, table->base.schema);
    bool ok =
        page_range_lock(connection, range, err) && check_names(connection, leaf, range, err) &&
        page_range_request(connection, range, table->select_list, "binary", err) &&
        receive_rows(connection, &copy, &rows, visitor, err) && page_range_unlock(connection, err);

    batch_free(&rows);
    buffer_free(&copy.scratch);
    return ok;
}

bool audit_readers_read(AuditReaders *readers, size_t reader, const Audited *table, size_t chunk,
                        RowVisitor visitor, Error *err)
{
    AuditReader *own = &readers->items[reader];
    const PageRange *range = &table->ranges.items[chunk];
    const Relation *leaf = catalog_relation(readers->catalog, range->oid);

    CHECK(reader < readers->count);
    if ((own->connection.pg != NULL || connect_reader(readers, own, err)) &&
        read_range(own, table, leaf, range, visitor, err))
        return true;
    page_range_explain(&own->connection, err);
    if (err->kind == ERROR_CONFLICT) /* the lake need not be behind for that */
        err->kind = ERROR_RETRY;
    disconnect(own); /* which lets go of the lock too */
    return error_wrap(err, "reading %s", leaf->label);
}

bool audit_readers_watch(AuditReaders *readers, Error *err)
{
    Buffer pids = {0};

    for (size_t i = 0; i < readers->count; i++)
        buffer_printf(&pids, "%s%d", i > 0 ? "," : "", readers->items[i].pid);
    bool ok = page_ranges_give_way(&readers->server->control, buffer_text(&pids), "verify", err);

    buffer_free(&pids);
    return ok;
}
