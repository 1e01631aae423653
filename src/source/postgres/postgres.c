/* The Postgres driver. The slot is read before the lake is, so that it can seem ahead of the lake
 * only if it is. */
#include "source/postgres/postgres.h"

#include "base/text.h"
#include "source/postgres/description.h"
#include "source/postgres/publication.h"
#include "source/postgres/setup.h"
#include "source/postgres/snapshot.h"
#include "source/postgres/timeline.h"
#include "source/postgres/turn.h"

typedef struct {
    Source base;
    Server server;
    Connection replication; /* until the stream takes it */
    Timeline timeline;
    SlotState slot;
    Plan plan;
    Watch watch;
    bool *resumed;
    Lsn start; /* 0 until known */
    const char *evidence;
    Stream *stream;
} Postgres;

static bool accepts(const char *address)
{
    size_t scheme_size = strcspn(address, ":= ");

    return text_starts_with(address, "postgres://") || text_starts_with(address, "postgresql://") ||
           address[scheme_size] != ':';
}

static Lsn to_lsn(const char *position)
{
    Lsn lsn;

    CHECK(lsn_parse(position, &lsn));
    return lsn;
}

static bool is_position(const char *text)
{
    Lsn lsn;

    return lsn_parse(text, &lsn) && lsn != 0;
}

static bool covers(const char *a, const char *b)
{
    return to_lsn(a) >= to_lsn(b);
}

static char *merge(const char *a, const char *b)
{
    return text_copy(covers(a, b) ? a : b);
}

static uint64_t distance(const char *from, const char *to)
{
    return covers(from, to) ? 0 : to_lsn(to) - to_lsn(from);
}

static bool identify(Postgres *self, const Flag *cancel, Error *err)
{
    if (!server_connect(&self->server, &self->replication, CONNECTION_REPLICATION, cancel, err) ||
        !timeline_read(&self->timeline, &self->server, &self->replication, err))
        return false;
    self->base.identity = self->timeline.identity;
    return true;
}

static bool continues(const Source *source, const char *identity, const char *position)
{
    return timeline_continues(&((const Postgres *)source)->timeline, identity, position);
}

static void close_source(Source *source)
{
    Postgres *self = (Postgres *)source;

    stream_close(self->stream);
    connection_close(&self->replication);
    watch_free(&self->watch);
    plan_free(&self->plan);
    server_close(&self->server);
    free(self->resumed);
    free(self);
}

static bool open_source(const SourceOptions *options, Source **out, Error *err)
{
    Postgres *self = NEW(Postgres);
    Server *server = &self->server;

    if (!server_open(server, options, err) ||
        (options->wants_stream && !turn_take(server, &self->slot, err)) ||
        !identify(self, options->cancel, err) ||
        !connection_query(&server->control, NULL, err, BEGIN_READING_SQL) ||
        !plan_read(&self->plan, server, options->selection, options->known, err) ||
        !connection_query(&server->control, NULL, err, "commit")) {
        close_source(&self->base);
        return false;
    }
    watch_init(&self->watch, server, options, &self->plan);
    self->base.table_count = self->plan.tables.count;
    self->resumed = NEW_ARRAY(bool, self->plan.tables.count);
    *out = &self->base;
    return true;
}

static const SourceTable *get_table(const Source *source, size_t table)
{
    return &((const Postgres *)source)->plan.tables.items[table].base;
}

static SourceDescription describe(const Source *source, size_t table)
{
    const Watch *watch = &((const Postgres *)source)->watch;

    return (SourceDescription){watch->descriptions[table], watch->columns[table]};
}

static bool resume(Source *source, const Resumption *from, Error *err)
{
    Postgres *self = (Postgres *)source;
    const char *const *descriptions = from->descriptions;

    self->start = from->position ? to_lsn(from->position) : 0;
    self->evidence = from->evidence ? arena_text(&self->server.arena, from->evidence) : NULL;
    if (!slot_check(&self->server, &self->slot, self->start, err) ||
        (self->start != 0 && !publications_check(&self->server, err)))
        return false;
    for (size_t i = 0; i < source->table_count; i++) {
        self->resumed[i] = descriptions[i] != NULL;
        if (self->resumed[i] && !description_compare(get_table(source, i)->label, descriptions[i],
                                                     describe(source, i).table, false, err))
            return false;
    }
    return true;
}

static bool check_copy(const Source *source, size_t index, Error *err)
{
    const Postgres *self = (const Postgres *)source;
    const PgTable *table = &self->plan.tables.items[index];
    const char *user = self->server.user;

    for (size_t i = 0; i < table->leaf_count; i++) {
        const Relation *leaf = table->leaves[i];

        if (!leaf->may_select) {
            error_set(err, ERROR_FATAL, "permission denied: the user %s may not read %s", user,
                      leaf->label);
            return error_hint(err,
                              "run GRANT SELECT ON %s TO %s and grant USAGE on its schema, or "
                              "leave it out with --exclude-tables",
                              leaf->sql_name, user);
        }
        if (leaf->hides_rows) {
            error_set(err, ERROR_FATAL,
                      "row-level security can hide rows of %s from the user %s, so a copy could be "
                      "short",
                      leaf->label, user);
            return error_hint(err,
                              "run ALTER ROLE %s BYPASSRLS, or leave it out with "
                              "--exclude-tables",
                              user);
        }
    }
    return true;
}

static bool start(Source *source, SourceFootprint *footprint, Error *err)
{
    Postgres *self = (Postgres *)source;

    if (!setup_begin(&self->watch, &self->slot, self->resumed, &self->start, footprint, err))
        return false;
    Witness witness = witness_parse(self->evidence, self->start);
    Recheck recheck = recheck_plan(witness, self->slot.confirmed, self->start);

    return stream_open(&self->replication, &self->server, &self->plan, &recheck, &self->stream,
                       err) &&
           setup_end(&self->server, self->start, err);
}

/* Committing a message also flushes the asynchronous commits before it, which the stream would not
 * have yet, and which pg_current_wal_lsn() would miss. */
static bool now(Source *source, char **position, Error *err)
{
    Connection *control = &((Postgres *)source)->server.control;
    PGresult *result;

    if (!connection_query_row(control, &result, err,
                              "select pg_logical_emit_message(true, 'walberg', 'now')")) {
        if (connection_failed_with(control, SQLSTATE_NO_PRIVILEGE))
            error_hint(err, "grant EXECUTE on pg_logical_emit_message to walberg's user");
        return error_wrap(err, "marking the present in the log");
    }
    *position = text_copy(PQgetvalue(result, 0, 0));
    PQclear(result);
    return true;
}

static bool read_changes(Source *source, const ChangeSink *sink, const ReadLimits *limits,
                         bool *received, Error *err)
{
    return stream_read(((Postgres *)source)->stream, sink, limits, received, err);
}

static const char *position(const Source *source)
{
    return stream_position(((const Postgres *)source)->stream);
}

static bool in_transaction(const Source *source)
{
    return stream_in_transaction(((const Postgres *)source)->stream);
}

static const char *evidence(Source *source)
{
    return stream_evidence(((Postgres *)source)->stream);
}

static bool verify(Source *source, const Flag *cancel, Error *err)
{
    Postgres *self = (Postgres *)source;
    XidList xids = self->stream ? stream_take_xids(self->stream) : (XidList){0};

    self->server.control.cancel = cancel;
    bool ok = watch_check(&self->watch, &xids, self->stream != NULL, err);
    free(xids.items);
    return ok;
}

static void acknowledge(Source *source, const char *durable)
{
    stream_acknowledge(((Postgres *)source)->stream, to_lsn(durable));
}

static bool open_snapshot(Source *source, const size_t *tables, size_t count, size_t workers_max,
                          const Flag *cancel, SourceSnapshot **out, Error *err)
{
    const Postgres *self = (const Postgres *)source;

    return pg_snapshot_open(&self->server, &self->plan, tables, count, workers_max, cancel, out,
                            err);
}

const SourceDriver postgres_driver = {
    .accepts = accepts,
    .open = open_source,
    .close = close_source,
    .stand_by = turn_stand_by,
    .leave = setup_leave,
    .continues = continues,
    .is_position = is_position,
    .covers = covers,
    .merge = merge,
    .distance = distance,
    .table = get_table,
    .describe = describe,
    .resume = resume,
    .check_copy = check_copy,
    .start = start,
    .now = now,
    .read = read_changes,
    .position = position,
    .in_transaction = in_transaction,
    .evidence = evidence,
    .verify = verify,
    .acknowledge = acknowledge,
    .snapshot_open = open_snapshot,
    .snapshot_read = pg_snapshot_read,
    .snapshot_watch = pg_snapshot_watch,
    .snapshot_close = pg_snapshot_close,
};
