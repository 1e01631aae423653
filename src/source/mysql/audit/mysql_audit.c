/* Nothing in the server can keep the binlog for an audit, so a purge in between is a gap.
 *
 * A view is not isolated from DDL. So a table that seems to differ is looked for in the log that
 * has come since the position. */
#include "source/mysql/audit/mysql_audit.h"

#include "base/log.h"
#include "base/thread.h"
#include "source/mysql/audit/replay.h"
#include "source/mysql/continuity.h"
#include "source/mysql/turn.h"

#define NOT_OF_THIS_LOG "its position is not in this source's log"

enum {
    FREEZE_ATTEMPTS_MAX = 5,
    FREEZE_PAUSE_MS = 500,
};

typedef struct {
    Audit base;
    MyServer server;
    MyCatalog catalog;
    MyViews *views;
    Mutex *turns; /* for each view, of which there may be fewer than readers */

    bool has_checkpoint;
    MyPosition checkpoint;
    const Error *obstacle; /* why the log cannot be read from there, or NULL */
    LIST(MyAudited *) tables;

    MyPosition searched;  /* for upheavals */
    atomic_bool has_read; /* since that search */
} MyAudit;

static void close_audit(Audit *audit)
{
    MyAudit *self = (MyAudit *)audit;

    for (size_t i = 0; self->turns != NULL && i < my_views_count(self->views); i++)
        mutex_destroy(&self->turns[i]);
    my_views_close(self->views);
    for (size_t i = 0; i < self->tables.count; i++)
        my_audited_free(self->tables.items[i]);
    free((void *)self->tables.items);
    free(self->turns);
    my_position_free(&self->checkpoint);
    my_position_free(&self->searched);
    my_catalog_free(&self->catalog);
    my_server_close(&self->server);
    free(self);
}

static bool open_audit(const SourceOptions *options, Audit **out, Error *err)
{
    MyAudit *self = NEW(MyAudit);
    MyServer *server = &self->server;

    if (!my_server_open(server, options, err) ||
        (server->flavor != MY_FLAVOR_TIDB &&
         !my_turn_is_taken(server, &self->base.is_streamed, err))) {
        close_audit(&self->base);
        return false;
    }
    *out = &self->base;
    return true;
}

/* It also makes the server count as the lake does. An obstacle is only for the tables that follow.
 */
static bool check_log(MyAudit *self, AuditCheckpoint checkpoint, Error *err)
{
    MyServer *server = &self->server;

    self->has_checkpoint = checkpoint.position != NULL && server->flavor != MY_FLAVOR_TIDB &&
                           my_position_parse(&self->checkpoint, checkpoint.position);
    if (!self->has_checkpoint ||
        (my_server_check_log(server, err) &&
         my_continuity_check(server, &self->checkpoint, checkpoint.evidence, err)))
        return true;
    self->obstacle = memcpy(ARENA_NEW(&server->arena, Error), err, sizeof *err);
    return err->kind != ERROR_RETRY && err->kind != ERROR_CANCELLED;
}

/* `*only` is zeroed unless just one table is selected. */
static bool read_catalog(MyAudit *self, MyName *only, Error *err)
{
    MyServer *server = &self->server;

    *only = (MyName){0};
    if (!my_catalog_read(&self->catalog, server, server->control, err))
        return false;
    if (self->catalog.tables.count == 1)
        *only = my_name_copy(self->catalog.tables.items[0].table, &server->arena);
    return true;
}

/* The catalog must be no older than the views. Those that were opened for one table are good for no
 * other. */
static bool try_views(MyAudit *self, size_t count, MyViews **out, Error *err)
{
    const MyServer *server = &self->server;
    MyName before;
    MyName after;

    if (!read_catalog(self, &before, err) ||
        !my_views_open(server, count, before.name != NULL ? &before : NULL, server->options->cancel,
                       out, err))
        return false;
    bool ok = read_catalog(self, &after, err) &&
              (before.name == NULL || (after.name != NULL && my_name_compare(before, after) == 0) ||
               error_set(err, ERROR_RETRY, "other tables are now selected"));

    if (!ok)
        my_views_close(*out);
    return ok;
}

static bool open_views(MyAudit *self, size_t count, Error *err)
{
    MyServer *server = &self->server;
    MyViews *views = NULL;

    log_info("taking a snapshot of the source");
    for (unsigned done = 1; !try_views(self, count, &views, err); done++) {
        if (err->kind != ERROR_RETRY || done == FREEZE_ATTEMPTS_MAX)
            return error_wrap(err, "taking a snapshot");
        if (flag_wait(server->options->cancel, FREEZE_PAUSE_MS))
            return error_set(err, ERROR_CANCELLED, "cancelled");
    }
    self->views = views;
    self->turns = NEW_ARRAY(Mutex, my_views_count(views));
    for (size_t i = 0; i < my_views_count(views); i++)
        mutex_init(&self->turns[i]);
    char *position = my_position_text(my_views_position(views));

    self->base.position = arena_text(&server->arena, position);
    my_position_assign(&self->searched, my_views_position(views));
    free(position);
    return true;
}

static void list_tables(MyAudit *self)
{
    Arena *arena = &self->server.arena;
    AuditName *names = ARENA_ARRAY(arena, AuditName, self->catalog.tables.count);
    Arena scratch = {0};

    for (size_t i = 0; i < self->catalog.tables.count; i++) {
        const MyDefinition *found = &self->catalog.tables.items[i];
        MyDefinition fresh = my_definition_inherit(found, NULL, "", &scratch);
        const MyTable *table = my_table_make(&fresh, self->server.options->selection, i);
        const Error *refusal = table->definition.refusal;

        names[i] =
            (AuditName){found->table.space, arena_text(arena, table->base.label), true, NULL};
        if (refusal != NULL)
            names[i].refusal = memcpy(ARENA_NEW(arena, Error), refusal, sizeof *refusal);
        source_table_release(&table->base);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    self->base.names = names;
    self->base.name_count = self->catalog.tables.count;
}

static bool freeze(Audit *audit, AuditCheckpoint checkpoint, size_t reader_count, Error *err)
{
    MyAudit *self = (MyAudit *)audit;
    MyServer *server = &self->server;

    if (!check_log(self, checkpoint, err) || !my_views_check(server, server->control, err) ||
        !open_views(self, reader_count, err))
        return false;
    list_tables(self);
    return true;
}

static bool is_position(const char *text)
{
    return text != NULL && my_is_position(text);
}

static bool is_later(const char *a, const char *b)
{
    return is_position(a) && (!is_position(b) || (my_covers(a, b) && !my_covers(b, a)));
}

static bool identify(Audit *audit, SourceDescription description, AuditName *out, Error *err)
{
    MyAudit *self = (MyAudit *)audit;

    return my_audited_identify(&self->server, description, &self->server.arena, out, err);
}

static bool place_in_log(MyAudit *self, MyAudited *table, const AuditSubject *subject, Error *err)
{
    const MyPosition *frozen = my_views_position(self->views);

    if (!self->has_checkpoint || subject->origin == NULL ||
        !my_position_parse(&table->from, subject->position) ||
        !my_continues(&self->server, subject->origin, subject->position)) {
        my_audited_note_gap(table, NOT_OF_THIS_LOG);
        return true;
    }
    if (self->obstacle != NULL && self->obstacle->kind == ERROR_GAP) {
        my_audited_note_gap(table, self->obstacle->message);
        return true;
    }
    if (self->obstacle != NULL) {
        *err = *self->obstacle;
        err->kind = ERROR_USAGE;
        return false;
    }
    my_position_add(&table->from, &self->checkpoint);
    table->follows = true;
    /* The server sends a transaction before it commits it. */
    return my_position_covers(frozen, &table->from) ||
           error_set(err, ERROR_CONFLICT, "the source has yet to commit all that the lake has");
}

static bool add(Audit *audit, const AuditSubject *subject, const AuditTable **out, Error *err)
{
    MyAudit *self = (MyAudit *)audit;
    MyAudited *table = ARENA_NEW(&self->server.arena, MyAudited);

    if (!my_audited_read(table, &self->server, &self->catalog, subject, err) ||
        (subject->position != NULL && !place_in_log(self, table, subject, err))) {
        my_audited_free(table);
        return false;
    }
    LIST_PUSH(&self->tables, table);
    *out = &table->base;
    return true;
}

static bool has_followers(const MyAudit *self)
{
    for (size_t i = 0; i < self->tables.count; i++)
        if (self->tables.items[i]->follows)
            return true;
    return false;
}

static bool read_changes(Audit *audit, const ChangeVisitor *visitor, Error *err)
{
    MyAudit *self = (MyAudit *)audit;
    MyStretch stretch = {&self->server, self->tables.items, self->tables.count, &self->checkpoint,
                         my_views_position(self->views)};

    if (!has_followers(self) || my_replay_changes(&stretch, visitor, err))
        return true;
    for (size_t i = 0; err->kind == ERROR_GAP && i < self->tables.count; i++)
        if (self->tables.items[i]->follows)
            my_audited_note_gap(self->tables.items[i], err->message);
    return err->kind == ERROR_GAP;
}

static bool read_chunk(Audit *audit, size_t reader, const AuditTable *table, size_t chunk,
                       RowVisitor visitor, Error *err)
{
    MyAudit *self = (MyAudit *)audit;
    const MyAudited *audited = (const MyAudited *)table;
    size_t view = reader % my_views_count(self->views);

    mutex_lock(&self->turns[view]);
    bool ok = my_projection_read(audited->projection, self->views, view, audited->ranges, chunk,
                                 visitor, err);

    mutex_unlock(&self->turns[view]);
    self->has_read = true;
    if (!ok && err->kind == ERROR_CONFLICT) /* the lake need not be behind for that */
        err->kind = ERROR_RETRY;
    return ok || error_wrap(err, "reading %s", audited->version->base.label);
}

static bool watch(Audit *audit, Error *err)
{
    return my_views_watch(((MyAudit *)audit)->views, "verify", err);
}

static bool search_log(MyAudit *self, Error *err)
{
    MyServer *server = &self->server;
    MyPosition now = {0};
    MyStretch stretch = {server, self->tables.items, self->tables.count, &self->searched, &now};
    bool ok =
        my_server_now(server, server->control, &now, err) && my_replay_upheavals(&stretch, err);

    if (ok) {
        my_position_add(&self->searched, &now);
        self->has_read = false;
    }
    my_position_free(&now);
    return ok;
}

/* The differences of one that does not follow are excused in any case. */
static bool confirm(Audit *audit, const AuditTable *table, Error *err)
{
    MyAudit *self = (MyAudit *)audit;
    const MyAudited *audited = (const MyAudited *)table;

    if (audited->follows && self->has_read && !search_log(self, err))
        return false;
    return audited->upheaval == NULL ||
           error_set(err, ERROR_RETRY, "it changed while it was read: %s", audited->upheaval);
}

const AuditDriver my_audit_driver = {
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
