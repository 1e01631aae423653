#include "source/mysql/stream.h"

#include "base/text.h"
#include "source/mysql/binlog/bypass.h"
#include "source/mysql/change.h"
#include "source/mysql/continuity.h"
#include "source/mysql/effects.h"

#define READ_BYTES_MAX (256 * KIB)

typedef struct {
    MyTrack *track;
    const MyAncestor *ancestor;
} Descendant;

/* Where the rows of one table map go. */
typedef struct {
    uint64_t serial;
    uint64_t routing;
    MyTrack *track; /* may be NULL */
    const MyTable *version;
    MyBinding *binding; /* to that version; NULL until its first rows */
    LIST(Descendant) descendants;
} Route;

struct MyStream {
    MyTracker *tracker;
    Binlog *binlog;
    BinlogWatch watch;
    LIST(Route) routes;      /* by the slots of their maps */
    LIST(MyTrack *) written; /* by this transaction */
    MyChangeDecoder decoder;
    Buffer position;
    Buffer evidence;
};

static void format_position(MyStream *stream)
{
    stream->position.size = 0;
    my_position_format(binlog_position(stream->binlog), &stream->position);
    (void)buffer_text(&stream->position);
}

bool my_stream_open(MyTracker *tracker, const MyPosition *from, const char *evidence,
                    MyStream **out, Error *err)
{
    const MyServer *server = tracker->server;
    Binlog *binlog;

    if (!binlog_open(server, from, server->options->cancel, &binlog, err))
        return false;
    MyStream *stream = NEW(MyStream);

    stream->tracker = tracker;
    stream->binlog = binlog;
    buffer_append_slice(&stream->evidence, slice_of_text(evidence != NULL ? evidence : ""));
    format_position(stream);
    *out = stream;
    return true;
}

void my_stream_close(MyStream *stream)
{
    if (stream == NULL)
        return;
    for (size_t i = 0; i < stream->routes.count; i++) {
        my_binding_free(stream->routes.items[i].binding);
        free(stream->routes.items[i].descendants.items);
    }
    binlog_close(stream->binlog);
    binlog_watch_free(&stream->watch);
    my_change_decoder_free(&stream->decoder);
    buffer_free(&stream->position);
    buffer_free(&stream->evidence);
    free(stream->routes.items);
    free(stream->written.items);
    free(stream);
}

static void renew_route(const MyTracker *tracker, const TableMap *map, Route *route)
{
    MyTrack *track = my_tracker_find(tracker, map->table);
    const MyTable *version = track != NULL ? track->known : NULL;

    if (route->serial != map->serial || route->version != version) {
        my_binding_free(route->binding);
        route->binding = NULL;
    }
    route->serial = map->serial;
    route->routing = tracker->routing;
    route->track = track;
    route->version = version;
    route->descendants.count = 0;
    for (size_t i = 0; i < tracker->tracks.count; i++) {
        MyTrack *other = tracker->tracks.items[i];
        const MyDefinition *definition = &other->known->definition;
        const MyAncestor *ancestor = my_definition_ancestor(definition, map->table);

        if (ancestor != NULL && !definition->is_doubted)
            LIST_PUSH(&route->descendants, (Descendant){other, ancestor});
    }
}

static Route *find_route(MyStream *stream, const TableMap *map)
{
    while (stream->routes.count <= map->slot)
        LIST_PUSH(&stream->routes, (Route){0});
    Route *route = &stream->routes.items[map->slot];

    if (UNLIKELY(route->serial != map->serial || route->routing != stream->tracker->routing))
        renew_route(stream->tracker, map, route);
    return route;
}

/* For one that has gone stale. */
static void tell_of_trouble(MyStream *stream, MyTrack *track, const ChangeSink *sink)
{
    my_tracker_want_reading(stream->tracker);
    my_tracker_tell_of(stream->tracker, track, binlog_transaction(stream->binlog)->mark_text, sink);
}

static bool bind(MyStream *stream, Route *route, const TableMap *map, const ChangeSink *sink,
                 Error *err)
{
    const MyServer *server = stream->tracker->server;

    if (my_bind_log(server, server->control, route->version, map, &route->binding, err))
        return true;
    route->binding = NULL;
    if (err->kind != ERROR_CONFLICT)
        return false;
    if (route->track->status == TABLE_WANTS_COPY)
        my_track_halt(route->track, err->message, err);
    else
        my_track_spoil(route->track, err->message);
    tell_of_trouble(stream, route->track, sink);
    return true;
}

static void note_written(MyStream *stream, MyTrack *track)
{
    if (!track->is_written)
        LIST_PUSH(&stream->written, track);
    track->is_written = true;
}

static bool deliver(MyStream *stream, Route *route, const BinlogRows *rows, const ChangeSink *sink,
                    Error *err)
{
    const BinlogTransaction *transaction = binlog_transaction(stream->binlog);
    size_t table = route->version->base.index;

    if (UNLIKELY(rows->obstacle != NULL || route->binding == NULL)) {
        if (!sink->wants(sink->context, table, transaction->mark_text))
            return true;
        if (rows->obstacle != NULL) {
            *err = *rows->obstacle;
            return error_wrap(err, "reading the changes of %s", route->version->base.label);
        }
        if (!bind(stream, route, rows->map, sink, err))
            return false;
        if (route->binding == NULL)
            return true;
    }
    ChangeBatch *changes =
        sink->batch_for(sink->context, table, transaction->mark_text, transaction->commit, false);

    if (changes == NULL)
        return true;
    note_written(stream, route->track);
    stream->decoder.rows.position = transaction->mark_text;
    if (my_changes_decode(&stream->decoder, route->version, route->binding, rows, changes, err))
        return true;
    if (err->kind != ERROR_DECISION)
        return false;
    my_track_halt(route->track, "it had a row that could not be carried", err);
    tell_of_trouble(stream, route->track, sink);
    return true;
}

static void doubt_descendants(MyStream *stream, const Route *route, const BinlogRows *rows,
                              const ChangeSink *sink)
{
    const BinlogTransaction *transaction = binlog_transaction(stream->binlog);

    for (size_t i = 0; i < route->descendants.count; i++) {
        const Descendant *descendant = &route->descendants.items[i];

        if (!my_track_takes_rows(descendant->track, &transaction->mark) ||
            !my_changes_cascade(&stream->decoder, descendant->ancestor, rows))
            continue;
        my_track_doubt(descendant->track);
        my_tracker_tell_of(stream->tracker, descendant->track, transaction->mark_text, sink);
    }
}

static bool take_rows(MyStream *stream, const BinlogRows *rows, const ChangeSink *sink, Error *err)
{
    Route *route = find_route(stream, rows->map);

    if (route->descendants.count > 0) {
        doubt_descendants(stream, route, rows, sink);
        route = find_route(stream, rows->map);
    }
    return route->track == NULL ||
           !my_track_takes_rows(route->track, &binlog_transaction(stream->binlog)->mark) ||
           deliver(stream, route, rows, sink, err);
}

static bool take_statement(MyStream *stream, const BinlogStatement *statement,
                           const ChangeSink *sink, Error *err)
{
    const MyServer *server = stream->tracker->server;
    Arena arena = {0};
    Effects effects;
    bool ok = my_statement_read(server, server->control, statement, &arena, &effects, err);

    if (ok)
        my_effects_apply(stream->tracker, effects, binlog_transaction(stream->binlog), sink);
    arena_free(&arena);
    return ok;
}

static void spoil(MyStream *stream, MyTrack *const *tracks, size_t count, const char *cause,
                  const ChangeSink *sink)
{
    for (size_t i = 0; i < count; i++) {
        if (!my_track_takes_rows(tracks[i], &binlog_transaction(stream->binlog)->mark))
            continue;
        my_track_spoil(tracks[i], cause);
        tell_of_trouble(stream, tracks[i], sink);
    }
}

static void end_transaction(MyStream *stream)
{
    for (size_t i = 0; i < stream->written.count; i++)
        stream->written.items[i]->is_written = false;
    stream->written.count = 0;
}

static bool take_item(MyStream *stream, const BinlogItem *item, const ChangeSink *sink, Error *err)
{
    const MyTracker *tracker = stream->tracker;

    switch (item->kind) {
    case BINLOG_ROWS:
        return take_rows(stream, &item->rows, sink, err);
    case BINLOG_STATEMENT:
        return take_statement(stream, &item->statement, sink, err);
    case BINLOG_UNDONE:
        spoil(stream, stream->written.items, stream->written.count,
              "the binlog has rows of it that were rolled back", sink);
        break;
    case BINLOG_UNSEEN:
        spoil(stream, tracker->tracks.items, tracker->tracks.count,
              "an XA transaction was committed whose rows walberg has not seen", sink);
        break;
    case BINLOG_END:
        end_transaction(stream);
        break;
    case BINLOG_IDLE:
    case BINLOG_PASSED:
    case BINLOG_BEGIN:
        break;
    }
    return true;
}

bool my_stream_read(MyStream *stream, const ChangeSink *sink, const ReadLimits *limits,
                    bool *received, Error *err)
{
    int64_t timeout_ms = limits->timeout_ms;
    bool has_moved = false;
    bool ok = true;
    BinlogItem item;

    *received = false;
    my_set_cancel(stream->tracker->server->control, sink->cancel);
    stream->decoder.rows.on_reject = sink->on_reject;
    stream->decoder.rows.context = sink->context;
    for (size_t bytes = 0; bytes < READ_BYTES_MAX; bytes += item.bytes + 1, timeout_ms = 0) {
        ok = binlog_next(stream->binlog, timeout_ms, limits->wake, &item, err) &&
             take_item(stream, &item, sink, err);
        if (!ok || item.kind == BINLOG_IDLE)
            break;
        *received |= item.kind != BINLOG_PASSED;
        has_moved |= item.kind == BINLOG_END || item.kind == BINLOG_PASSED;
        if (item.kind == BINLOG_END && limits->stop_at_commit)
            break;
    }
    if (has_moved)
        format_position(stream);
    return ok;
}

bool my_stream_watch(MyStream *stream, Error *err)
{
    return binlog_watch(&stream->watch, stream->tracker->server, stream->binlog, err);
}

const MyPosition *my_stream_place(const MyStream *stream)
{
    return binlog_position(stream->binlog);
}

const char *my_stream_position(const MyStream *stream)
{
    return (const char *)stream->position.data;
}

bool my_stream_in_transaction(const MyStream *stream)
{
    return binlog_transaction(stream->binlog) != NULL;
}

const char *my_stream_evidence(MyStream *stream)
{
    BinlogPlace place = binlog_place(stream->binlog);

    if (place.file != NULL) {
        stream->evidence.size = 0;
        my_evidence_format(stream->tracker->server, &place, &stream->evidence);
    }
    return buffer_text(&stream->evidence);
}
