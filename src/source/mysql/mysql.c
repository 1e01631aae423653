/* The driver for MySQL, MariaDB and TiDB. It makes nothing in the server, and nothing there keeps
 * the binlog for it, so it has nothing to acknowledge or to tidy up. */
#include "source/mysql/mysql.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/thread.h"
#include "source/mysql/audit/mysql_audit.h"
#include "source/mysql/continuity.h"
#include "source/mysql/copy/snapshot.h"
#include "source/mysql/copy/views.h"
#include "source/mysql/line.h"
#include "source/mysql/stream.h"
#include "source/mysql/turn.h"

enum {
    INBOX_INTERVAL_MS = 500
};

/* What the threads of copies share with the reading one. */
typedef struct {
    Mutex mutex; /* over the rest, and over the control connection before the start */
    bool may_copy;
    MyPosition copy_floor;
} Shared;

typedef struct {
    Source base;
    MyServer server;
    MyPositionKind best_counting;
    MyTurn *turn;
    MyTracker tracker;
    Shared *shared;
    bool resumes;
    MyPosition start;
    MyPosition now; /* at the start */
    char *evidence;
    MyStream *stream;
    MyInbox inbox;
    int64_t inbox_due_ms;
} MySource;

static void close_source(Source *source)
{
    MySource *self = (MySource *)source;

    my_stream_close(self->stream);
    my_tracker_free(&self->tracker);
    my_turn_give_up(self->turn);
    my_server_close(&self->server);
    my_inbox_free(&self->inbox);
    my_position_free(&self->start);
    my_position_free(&self->now);
    my_position_free(&self->shared->copy_floor);
    mutex_destroy(&self->shared->mutex);
    free(self->shared);
    free(self->evidence);
    free(self);
}

/* The process that had the turn may have gone further than the server had when we first asked. */
static bool take_turn(MySource *self, Error *err)
{
    MyServer *server = &self->server;

    return my_server_check_log(server, err) && my_turn_take(server, &self->turn, err) &&
           my_server_now(server, server->control, &server->reached, err);
}

static bool open_source(const SourceOptions *options, Source **out, Error *err)
{
    MySource *self = NEW(MySource);

    self->shared = NEW(Shared);
    mutex_init(&self->shared->mutex);
    if (!my_server_open(&self->server, options, err) ||
        (options->wants_stream && !take_turn(self, err)) ||
        !my_tracker_open(&self->tracker, &self->server, err)) {
        close_source(&self->base);
        return false;
    }
    self->base.identity = self->server.identity;
    self->best_counting = self->server.counting;
    *out = &self->base;
    return true;
}

static bool continues(const Source *source, const char *identity, const char *position)
{
    return my_continues(&((const MySource *)source)->server, identity, position);
}

static size_t count_tables(const Source *source)
{
    return ((const MySource *)source)->tracker.tracks.count;
}

static const SourceTable *get_table(const Source *source, size_t table)
{
    return &((const MySource *)source)->tracker.tracks.items[table]->known->base;
}

static bool add_former(Source *source, SourceDescription description, bool *is_added, Error *err)
{
    return my_tracker_add_former(&((MySource *)source)->tracker, description, is_added, err);
}

static bool resume(Source *source, const Resumption *from, Error *err)
{
    MySource *self = (MySource *)source;
    MyServer *server = &self->server;
    MyPositionKind counted = server->counting;

    server->counting = self->best_counting;
    self->resumes = from->position != NULL && server->options->wants_stream;
    text_replace(&self->evidence, self->resumes ? from->evidence : NULL);
    if (self->resumes) {
        CHECK(my_position_parse(&self->start, from->position));
        if (!my_continuity_check(server, &self->start, self->evidence, err))
            return false;
    }
    return (server->counting == counted || my_tracker_read(&self->tracker, err)) &&
           my_tracker_resume(&self->tracker, from, err);
}

static bool check_copy(const MySource *self, const MyTable *table, Error *err)
{
    const MyServer *server = &self->server;
    Shared *shared = self->shared;

    mutex_lock(&shared->mutex);
    shared->may_copy = shared->may_copy || my_views_check(server, server->control, err);
    bool ok = shared->may_copy && my_check_readable(server, server->control, table, err);

    mutex_unlock(&shared->mutex);
    return ok;
}

static bool check_table(const Source *source, size_t table, bool needs_copy, Error *err)
{
    const MySource *self = (const MySource *)source;
    const MyTable *known = self->tracker.tracks.items[table]->known;

    if (my_catalog_find(&self->tracker.catalog, known->definition.table) == NULL)
        return true;
    if (known->definition.refusal != NULL) {
        *err = *known->definition.refusal;
        return false;
    }
    return !needs_copy || check_copy(self, known, err);
}

/* A pipeline that starts afresh reads the log from before the catalog, so it misses no DDL. */
static bool start(Source *source, SourceFootprint *footprint, char **now, Error *err)
{
    MySource *self = (MySource *)source;

    (void)footprint;
    if (!self->resumes)
        my_position_assign(&self->start, &self->tracker.before);
    if (!my_server_now(&self->server, self->server.control, &self->now, err) ||
        !my_stream_open(&self->tracker, &self->start, self->evidence, &self->stream, err))
        return false;
    *now = my_position_text(&self->now);
    return true;
}

static bool has_caught_up(const Source *source)
{
    const MySource *self = (const MySource *)source;

    return my_position_covers(my_stream_place(self->stream), &self->now);
}

static bool read_changes(Source *source, const ChangeSink *sink, const ReadLimits *limits,
                         bool *received, Error *err)
{
    return my_stream_read(((MySource *)source)->stream, sink, limits, received, err);
}

/* These three also serve where there is no stream. */
static const MyPosition *place(const MySource *self)
{
    return self->stream != NULL ? my_stream_place(self->stream) : NULL;
}

static const char *position(const Source *source)
{
    const MyStream *stream = ((const MySource *)source)->stream;

    return stream != NULL ? my_stream_position(stream) : NULL;
}

static bool in_transaction(const Source *source)
{
    const MyStream *stream = ((const MySource *)source)->stream;

    return stream != NULL && my_stream_in_transaction(stream);
}

static const char *evidence(Source *source)
{
    return my_stream_evidence(((MySource *)source)->stream);
}

static bool listen_for_requests(MySource *self, Error *err)
{
    int64_t now_ms = clock_monotonic_ms();

    if (self->stream == NULL || now_ms < self->inbox_due_ms)
        return true;
    self->inbox_due_ms = now_ms + INBOX_INTERVAL_MS;
    return my_turn_check(self->turn, err) && my_inbox_fetch(&self->inbox, &self->server, err);
}

/* The binlog has all DDL in its place, so a commit needs no look at the catalog. */
static bool check(Source *source, const ChangeSink *sink, bool will_commit, Error *err)
{
    MySource *self = (MySource *)source;

    (void)will_commit;
    my_set_cancel(self->server.control, sink->cancel);
    if (!listen_for_requests(self, err) ||
        (self->stream != NULL && !my_stream_watch(self->stream, err)) ||
        (!in_transaction(source) && !my_tracker_look(&self->tracker, place(self), err)))
        return false;
    mutex_lock(&self->shared->mutex);
    my_position_assign(&self->shared->copy_floor, &self->tracker.copy_floor);
    mutex_unlock(&self->shared->mutex);
    my_tracker_tell(&self->tracker, position(source), sink);
    return true;
}

static bool wants_check(const Source *source)
{
    const MySource *self = (const MySource *)source;

    return !in_transaction(source) && my_tracker_is_due(&self->tracker, place(self));
}

static void copy_anew(Source *source, size_t table, const char *cause)
{
    MyTracker *tracker = &((MySource *)source)->tracker;

    if (!my_track_is_over(tracker->tracks.items[table]))
        my_track_spoil(tracker->tracks.items[table], cause);
    my_tracker_want_reading(tracker);
}

static void note_copied(Source *source, size_t table, const ChangeSink *sink)
{
    MyTracker *tracker = &((MySource *)source)->tracker;

    my_track_note_copied(tracker->tracks.items[table]);
    my_tracker_tell_of(tracker, tracker->tracks.items[table], position(source), sink);
}

static void take_messages(Source *source, MessageHandler *handle, void *context)
{
    my_inbox_take(&((MySource *)source)->inbox, handle, context);
}

/* The server sends a transaction before it commits it. So the stream may have passed over one, for
 * a table that was stale, which a snapshot does not have yet. */
static bool open_snapshot(Source *source, const SourceTable *const *tables, size_t count,
                          size_t workers_max, const Flag *cancel, SourceSnapshot **out, Error *err)
{
    const MySource *self = (const MySource *)source;

    mutex_lock(&self->shared->mutex);
    char *floor = my_position_text(&self->shared->copy_floor);

    mutex_unlock(&self->shared->mutex);
    bool ok = my_snapshot_open(&self->server, tables, count, workers_max, cancel, out, err);

    if (ok && !my_covers((*out)->plan.position, floor)) {
        my_snapshot_close(*out);
        ok = error_set(err, ERROR_RETRY, "the server has yet to commit all that its binlog has");
    }
    free(floor);
    return ok;
}

const SourceDriver my_driver = {
    .audit = &my_audit_driver,
    .line = &my_line_driver,
    .logs_all_tables = true,
    .accepts = my_address_is_ours,
    .open = open_source,
    .close = close_source,
    .stand_by = my_turn_stand_by,
    .continues = continues,
    .is_position = my_is_position,
    .covers = my_covers,
    .merge = my_merge,
    .distance = my_distance,
    .abridge = text_copy,
    .table_count = count_tables,
    .table = get_table,
    .add_former = add_former,
    .resume = resume,
    .check_table = check_table,
    .start = start,
    .has_caught_up = has_caught_up,
    .read = read_changes,
    .position = position,
    .in_transaction = in_transaction,
    .evidence = evidence,
    .check = check,
    .wants_check = wants_check,
    .copy_anew = copy_anew,
    .note_copied = note_copied,
    .take_messages = take_messages,
    .snapshot_open = open_snapshot,
    .snapshot_read = my_snapshot_read,
    .snapshot_horizon = my_snapshot_horizon,
    .snapshot_watch = my_snapshot_watch,
    .snapshot_close = my_snapshot_close,
};
