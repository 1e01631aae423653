/* The control connection keeps the snapshot for the readers, and keeps no lock, so it never has to
 * give way. The two temporary slots go as soon as they have given the snapshot and the changes. */
#include "source/postgres/audit/postgres_audit.h"

#include "base/log.h"
#include "source/postgres/audit/readers.h"
#include "source/postgres/audit/replay.h"
#include "source/postgres/publication.h"
#include "source/postgres/slot.h"
#include "source/postgres/timeline.h"

typedef struct {
    Audit base;
    const Selection *selection;
    Server server;
    HeldLog log;
    Lsn checkpoint;
    Lsn position;
    char position_text[LSN_TEXT_SIZE];
    Timeline timeline;
    Plan plan;
    const char *gap; /* in the log of all tables; NULL if there is none */
    LIST(Audited *) tables;
    AuditReaders *readers;
} PostgresAudit;

static void close_audit(Audit *audit)
{
    PostgresAudit *self = (PostgresAudit *)audit;

    audit_readers_free(self->readers);
    held_log_close(&self->log);
    for (size_t i = 0; i < self->tables.count; i++)
        audited_free(self->tables.items[i]);
    free(self->tables.items);
    plan_free(&self->plan);
    server_close(&self->server);
    free(self);
}

static bool open_audit(const SourceOptions *options, Audit **out, Error *err)
{
    PostgresAudit *self = NEW(PostgresAudit);

    if (!server_open(&self->server, options, err) ||
        !held_log_open(&self->log, &self->server, err)) {
        close_audit(&self->base);
        return false;
    }
    self->selection = options->selection;
    self->base.is_streamed = self->log.is_in_use;
    *out = &self->base;
    return true;
}

/* The export's connection may be used only once the snapshot has been taken over. */
static bool take_snapshot(PostgresAudit *self, size_t reader_count, Error *err)
{
    Server *server = &self->server;
    SlotExport export;
    PGresult *snapshot = NULL;

    log_info("taking a snapshot of the source, once the running transactions have ended");
    if (!slot_export_open(&export, server, server->control.cancel, err))
        return false;
    bool ok = connection_query_row(&server->control, &snapshot, err,
                                   BEGIN_READING_SQL
                                   "set transaction snapshot '%s'; select pg_export_snapshot()",
                                   export.snapshot) &&
              timeline_read(&self->timeline, server, &export.connection, err);

    slot_export_close(&export);
    self->position = export.position;
    self->base.position = lsn_format(self->position, self->position_text);
    if (ok)
        self->readers = audit_readers_create(server, &self->plan.catalog,
                                             arena_text(&server->arena, PQgetvalue(snapshot, 0, 0)),
                                             reader_count);
    PQclear(snapshot);
    return ok || error_wrap(err, "taking a snapshot");
}

static bool check_log(PostgresAudit *self, Error *err)
{
    Server *server = &self->server;

    if (self->log.start == 0)
        self->gap = arena_printf(&server->arena, "the replication slot \"%s\" is gone or invalid",
                                 server->slot);
    if (self->gap != NULL || publications_check(server, err))
        return true;
    self->gap = arena_text(&server->arena, err->message);
    return err->kind == ERROR_GAP;
}

/* Only the names count, and those of the tables that the lake lacks have had no earlier version. */
static const PgTable *recall_none(void *context, const Relation *root)
{
    (void)context;
    (void)root;
    return NULL;
}

static void list_tables(PostgresAudit *self)
{
    plan_make_tables(&self->plan, self->selection, recall_none, NULL);
    AuditName *names = ARENA_ARRAY(&self->server.arena, AuditName, self->plan.tables.count);

    for (size_t i = 0; i < self->plan.tables.count; i++) {
        const PgTable *table = self->plan.tables.items[i];

        names[i] = (AuditName){table->base.space, table->base.label, true, table->refusal};
    }
    self->base.names = names;
    self->base.name_count = self->plan.tables.count;
}

static bool unlock_catalog(PostgresAudit *self, Error *err)
{
    return connection_query(&self->server.control, NULL, err, "rollback to unlocked");
}

static Lsn to_lsn(const char *position)
{
    Lsn lsn;

    return position != NULL && lsn_parse(position, &lsn) ? lsn : 0;
}

static bool freeze(Audit *audit, AuditCheckpoint checkpoint, size_t reader_count, Error *err)
{
    PostgresAudit *self = (PostgresAudit *)audit;

    self->checkpoint = to_lsn(checkpoint.position);
    if (!take_snapshot(self, reader_count, err) ||
        !connection_query(&self->server.control, NULL, err, "savepoint unlocked") ||
        !plan_read(&self->plan, &self->server, self->selection, err) || !check_log(self, err) ||
        !unlock_catalog(self, err))
        return false;
    list_tables(self);
    return true;
}

static bool is_later(const char *a, const char *b)
{
    return to_lsn(a) > to_lsn(b);
}

static bool identify(Audit *audit, SourceDescription description, AuditName *out, Error *err)
{
    PostgresAudit *self = (PostgresAudit *)audit;

    return audited_identify(&self->plan.catalog, self->selection, description, &self->server.arena,
                            out, err);
}

static const char *find_gap(PostgresAudit *self, const Audited *table, const AuditSubject *subject)
{
    Lsn own = to_lsn(subject->position);
    Lsn reached = MAX_OF(own, self->checkpoint);

    if (own == 0 || reached > self->position || subject->origin == NULL ||
        !timeline_continues(&self->timeline, subject->origin, subject->position))
        return "its position is not in this source's log";
    if (table->version->given_oid != self->plan.catalog.given.oid)
        return "it has followed another publication";
    if (self->gap == NULL && self->log.start > reached)
        return arena_printf(&self->server.arena, "the replication slot \"%s\" is ahead of the lake",
                            self->server.slot);
    return self->gap;
}

static bool add(Audit *audit, const AuditSubject *subject, const AuditTable **out, Error *err)
{
    PostgresAudit *self = (PostgresAudit *)audit;
    Audited *table = ARENA_NEW(&self->server.arena, Audited);

    LIST_PUSH(&self->tables, table);
    if (!audited_read(table, &self->server, &self->plan.catalog, self->selection, subject, err))
        return false;
    table->base.gap = subject->position != NULL ? find_gap(self, table, subject) : NULL;
    table->from = table->base.gap == NULL ? to_lsn(subject->position) : 0;
    *out = &table->base;
    return true;
}

static bool read_changes(Audit *audit, const ChangeVisitor *visitor, Error *err)
{
    PostgresAudit *self = (PostgresAudit *)audit;
    bool ok = replay_run(&self->log, &self->server, self->position, self->tables.items,
                         self->tables.count, visitor, err);

    held_log_close(&self->log);
    if (ok || err->kind != ERROR_GAP)
        return ok;
    self->gap = arena_text(&self->server.arena, err->message);
    for (size_t i = 0; i < self->tables.count; i++)
        if (self->tables.items[i]->from != 0)
            self->tables.items[i]->base.gap = self->gap;
    return true;
}

static bool read_chunk(Audit *audit, size_t reader, const AuditTable *table, size_t chunk,
                       RowVisitor visitor, Error *err)
{
    return audit_readers_read(((PostgresAudit *)audit)->readers, reader, (const Audited *)table,
                              chunk, visitor, err);
}

static bool watch(Audit *audit, Error *err)
{
    return audit_readers_watch(((PostgresAudit *)audit)->readers, err);
}

static bool confirm(Audit *audit, const AuditTable *table, Error *err)
{
    PostgresAudit *self = (PostgresAudit *)audit;
    bool ok = audited_confirm((const Audited *)table, &self->server, err);

    return unlock_catalog(self, err) && ok;
}

const AuditDriver postgres_audit_driver = {
    .open = open_audit,
    .close = close_audit,
    .freeze = freeze,
    .is_later = is_later,
    .identify = identify,
    .add = add,
    .read_changes = read_changes,
    .read_chunk = read_chunk,
    .watch = watch,
    .confirm = confirm,
};
