/* The Postgres driver. The slot is read before the lake is, so that it can seem ahead of the lake
 * only if it is. */
#include "source/postgres/postgres.h"

#include "base/text.h"
#include "source/postgres/audit/postgres_audit.h"
#include "source/postgres/channel.h"
#include "source/postgres/publication.h"
#include "source/postgres/setup.h"
#include "source/postgres/snapshot.h"
#include "source/postgres/stream.h"
#include "source/postgres/timeline.h"
#include "source/postgres/turn.h"

typedef struct {
    Source base;
    Server server;
    Connection replication; /* until the stream takes it */
    Timeline timeline;
    SlotState slot;
    Tracker tracker;
    Lsn start; /* 0 until known */
    Lsn now;   /* at the start */
    const char *evidence;
    bool is_first;
    SourceFootprint *footprint; /* NULL until the start */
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

    if (self->stream != NULL)
        self->footprint->reach = to_lsn(stream_position(self->stream));
    stream_close(self->stream);
    connection_close(&self->replication);
    tracker_free(&self->tracker);
    server_close(&self->server);
    free(self);
}

static bool open_source(const SourceOptions *options, Source **out, Error *err)
{
    Postgres *self = NEW(Postgres);
    Server *server = &self->server;

    if (!server_open(server, options, err) ||
        (options->wants_stream && !turn_take(server, &self->slot, err)) ||
        !identify(self, options->cancel, err) ||
        !tracker_open(&self->tracker, server, options, err)) {
        close_source(&self->base);
        return false;
    }
    self->base.slot = server->slot;
    *out = &self->base;
    return true;
}

static size_t count_tables(const Source *source)
{
    return ((const Postgres *)source)->tracker.tracks.count;
}

static const SourceTable *get_table(const Source *source, size_t table)
{
    return &((const Postgres *)source)->tracker.tracks.items[table]->known->base;
}

static bool add_former(Source *source, SourceDescription description, bool *is_added, Error *err)
{
    return tracker_add_former(&((Postgres *)source)->tracker, description, is_added, err);
}

static bool resume(Source *source, const Resumption *from, Error *err)
{
    Postgres *self = (Postgres *)source;
    bool has_stream = self->tracker.options->wants_stream;

    self->start = from->position ? to_lsn(from->position) : 0;
    self->is_first = from->is_first;
    self->evidence = arena_optional_text(&self->server.arena, from->evidence);
    return (!has_stream || (setup_check(&self->tracker, from, err) &&
                            slot_check(&self->server, &self->slot, self->start, err))) &&
           (self->start == 0 || publications_check(&self->server, err)) &&
           tracker_resume(&self->tracker, from, err);
}

static bool check_table(const Source *source, size_t table, bool needs_copy, Error *err)
{
    return tracker_check_table(&((const Postgres *)source)->tracker, table, needs_copy, err);
}

static char *copy_lsn(Lsn lsn)
{
    char text[LSN_TEXT_SIZE];

    return text_copy(lsn_format(lsn, text));
}

static bool start(Source *source, SourceFootprint *footprint, char **now, Error *err)
{
    Postgres *self = (Postgres *)source;

    self->footprint = footprint;
    if (!setup_begin(&self->tracker, &self->slot, self->is_first, &self->start, footprint, err))
        return false;
    Witness witness = witness_parse(self->evidence, self->start);
    Recheck recheck = recheck_plan(witness, self->slot.confirmed, self->start);
    Look look = {.xids = &(XidList){0}, .position = self->start, .is_rechecking = recheck.is_open};

    if (!stream_open(&self->replication, &self->tracker, &recheck, &self->stream, err) ||
        !setup_end(&self->server, self->start, err) || !channel_listen(&self->server, err) ||
        !tracker_look(&self->tracker, &look, &self->now, err))
        return false;
    *now = copy_lsn(self->now);
    return true;
}

static bool has_caught_up(const Source *source)
{
    const Postgres *self = (const Postgres *)source;

    return to_lsn(stream_position(self->stream)) >= self->now;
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

static bool check(Source *source, const ChangeSink *sink, bool will_commit, Error *err)
{
    Postgres *self = (Postgres *)source;

    if (self->stream != NULL)
        return stream_check(self->stream, sink, will_commit, err);
    self->server.control.cancel = sink->cancel;
    if (!tracker_look(&self->tracker, &(Look){.xids = &(XidList){0}}, NULL, err))
        return false;
    tracker_tell(&self->tracker, NULL, sink);
    return true;
}

static bool wants_check(const Source *source)
{
    const Postgres *self = (const Postgres *)source;

    return self->stream ? stream_wants_check(self->stream) : tracker_is_due(&self->tracker, 0);
}

static void copy_anew(Source *source, size_t table, const char *cause)
{
    tracker_copy_anew(&((Postgres *)source)->tracker, table, cause);
}

static void note_copied(Source *source, size_t table, const ChangeSink *sink)
{
    Postgres *self = (Postgres *)source;
    Track *track = self->tracker.tracks.items[table];

    track_note_copied(track);
    tracker_tell_of(&self->tracker, track, self->stream ? stream_position(self->stream) : NULL,
                    sink);
}

static void acknowledge(Source *source, const char *durable)
{
    stream_acknowledge(((Postgres *)source)->stream, to_lsn(durable));
}

static void take_messages(Source *source, MessageHandler *handle, void *context)
{
    channel_take(&((Postgres *)source)->server, handle, context);
}

static bool open_snapshot(Source *source, const SourceTable *const *tables, size_t count,
                          size_t workers_max, const Flag *cancel, SourceSnapshot **out, Error *err)
{
    return pg_snapshot_open(&((const Postgres *)source)->server, tables, count, workers_max, cancel,
                            out, err);
}

const SourceDriver postgres_driver = {
    .audit = &postgres_audit_driver,
    .line = &channel_driver,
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
    .acknowledge = acknowledge,
    .take_messages = take_messages,
    .snapshot_open = open_snapshot,
    .snapshot_read = pg_snapshot_read,
    .snapshot_watch = pg_snapshot_watch,
    .snapshot_close = pg_snapshot_close,
};
