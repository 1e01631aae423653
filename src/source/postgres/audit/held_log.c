#include "source/postgres/audit/held_log.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/random.h"
#include "source/postgres/slot.h"

enum {
    STATUS_INTERVAL_MS = 100
};

typedef struct {
    Connection *connection;
    Lsn end;
    HeldLogVisit *visit;
    void *context;
    PgoutputParser parser;
    Lsn commit_start; /* 0 between transactions */
    bool is_done;
    int64_t status_due_ms;
} LogReader;

static bool copy_slot(HeldLog *log, const Server *server, Error *err)
{
    PGresult *result;

    if (!connection_query_row(&log->connection, &result, err,
                              "select lsn from pg_copy_logical_replication_slot('%s', '%s', true)",
                              server->slot, log->slot)) {
        if (connection_failed_with(&log->connection, SQLSTATE_LIMIT_EXCEEDED))
            error_hint(err, "drop a slot that is no longer needed, or raise max_replication_slots "
                            "and restart Postgres: verify needs two for a moment");
        return error_wrap(err, "cannot copy the replication slot \"%s\"", server->slot);
    }
    bool ok = lsn_parse(PQgetvalue(result, 0, 0), &log->start);

    PQclear(result);
    return ok || error_set(err, ERROR_FATAL, "the copy of the replication slot has no position");
}

bool held_log_open(HeldLog *log, Server *server, Error *err)
{
    SlotState slot;

    *log =
        (HeldLog){.slot = arena_printf(&server->arena, "walberg_verify_%016" PRIx64, random_u64())};
    if (!slot_read(server, &slot, err))
        return false;
    if (!slot.exists || !slot.is_ours || slot.is_invalid || slot.confirmed == 0)
        return true;
    log->is_in_use = slot.user_pid != 0;
    return server_connect(server, &log->connection, CONNECTION_REPLICATION, server->control.cancel,
                          err) &&
           copy_slot(log, server, err);
}

void held_log_close(HeldLog *log)
{
    connection_close(&log->connection);
}

static bool start_reading(HeldLog *log, const Server *server, Error *err)
{
    Arena arena = {0};
    bool ok = connection_query(
        &log->connection, NULL, err,
        "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', publication_names %s)",
        log->slot, server_publication_names(server, &arena));

    arena_free(&arena);
    return ok;
}

/* It confirms nothing, so that no commit waits for us as for a standby. The reply that it asks for
 * says how far the server has read. */
static bool send_status(LogReader *reader, Error *err)
{
    PGconn *pg = reader->connection->pg;
    int64_t now_ms = clock_monotonic_ms();
    Buffer status = {0};

    if (now_ms < reader->status_due_ms)
        return true;
    reader->status_due_ms = now_ms + STATUS_INTERVAL_MS;
    pgoutput_append_status(&status, 0, 0, clock_wall_us(), true);
    bool ok = PQputCopyData(pg, (char *)status.data, (int)status.size) == 1 && PQflush(pg) == 0;

    buffer_free(&status);
    return ok || connection_fail(reader->connection, NULL, err);
}

static bool handle(LogReader *reader, const PgoutputMessage *message, Error *err)
{
    switch (message->kind) {
    case PGOUTPUT_KEEPALIVE:
        reader->is_done = reader->commit_start == 0 && message->keepalive.sent >= reader->end;
        return true;
    case PGOUTPUT_BEGIN:
        reader->commit_start = message->begin.commit_start;
        reader->is_done = reader->commit_start >= reader->end;
        return true;
    case PGOUTPUT_COMMIT:
        reader->commit_start = 0;
        return true;
    case PGOUTPUT_ORIGIN: /* changes that were replicated into the source count like any others */
    case PGOUTPUT_TYPE:   /* only a name for an oid */
        return true;
    default:
        if (message->kind == PGOUTPUT_MESSAGE || reader->commit_start == 0)
            return error_set(err, ERROR_FATAL, "Postgres sent a message out of order");
        reader->is_done = !reader->visit(reader->context, reader->commit_start, message);
        return true;
    }
}

static bool read_next(LogReader *reader, Error *err)
{
    PgoutputMessage message;
    char *data;
    int size = PQgetCopyData(reader->connection->pg, &data, 1);

    if (size == 0)
        return send_status(reader, err) && connection_wait(reader->connection, err);
    if (size < 0)
        return connection_finish(reader->connection, NULL, err) &&
               error_set(err, ERROR_RETRY, "Postgres ended it, as it does when it shuts down");
    bool ok = pgoutput_parse(&reader->parser, slice_make(data, (size_t)size), &message, err) &&
              handle(reader, &message, err);

    PQfreemem(data);
    return ok;
}

bool held_log_read(HeldLog *log, const Server *server, Lsn end, HeldLogVisit *visit, void *context,
                   Error *err)
{
    LogReader *reader = NEW(LogReader);
    bool ok = start_reading(log, server, err);

    reader->connection = &log->connection;
    reader->end = end;
    reader->visit = visit;
    reader->context = context;
    while (ok && !reader->is_done)
        ok = read_next(reader, err);
    free(reader);
    /* It says this of a publication that did not exist, or had another name, at some change. */
    if (!ok && connection_failed_with(&log->connection, SQLSTATE_UNDEFINED_OBJECT))
        err->kind = ERROR_GAP;
    return ok || error_wrap(err, "reading the log that the lake has yet to get");
}
