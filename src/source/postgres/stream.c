#include "source/postgres/stream.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/thread.h"
#include "source/postgres/change_decoder.h"

#define READ_BYTES_MAX (128 * KIB)

/* The server makes a system call for each message. Waking for each costs both sides more than the
 * messages do, so while they flow we sleep until there are this many bytes, or this long. */
#define GATHER_BYTES (64 * KIB)

enum {
    GATHER_MS = 4,
    STATUS_INTERVAL_MS_MIN = 50,
    STATUS_INTERVAL_MS_MAX = 5000,
    /* We ask for a reply with each status. A server that is busy skipping a large transaction may
     * be slow to give one; TCP's own keepalives notice a dead machine sooner. */
    SILENCE_MS_MAX = 10 * 60 * 1000,
    FAREWELL_MS_MAX = 500,
    XIDS_MAX = 1 << 20,
};

struct Stream {
    Mutex mutex; /* over all that is not the reader's own */
    Connection connection;
    Lsn position;
    Recheck recheck;
    Lsn durable;
    Buffer status;
    bool closing;
    Condition closed;
    Thread heart;
    int64_t status_interval_ms;

    /* The reader's own. */
    Tracker *tracker;
    XidList xids; /* the latest of those read since the last look at the catalog */
    ChangeDecoder *decoder;
    PgoutputParser parser;
    bool in_transaction;
    Witness open;   /* the transaction being read */
    Witness latest; /* the last that was read in full */
    char evidence[WITNESS_TEXT_SIZE];
    char mark[LSN_TEXT_SIZE];
    char position_text[LSN_TEXT_SIZE];
    bool gathering;
    int64_t silent_ms;
};

static void put_status(Stream *stream, Lsn flushed, bool wants_reply)
{
    stream->status.size = 0;
    pgoutput_append_status(&stream->status, stream->position, flushed, clock_wall_us(),
                           wants_reply);
    /* A broken connection shows at the next read. */
    (void)PQputCopyData(stream->connection.pg, (char *)stream->status.data,
                        (int)stream->status.size);
}

/* Our standing status confirms nothing. The server then waits at shutdown only until we have
 * received its log, not until the lake has it, and no commit waits for us as for a standby. */
static void send_status(Stream *stream, bool wants_reply)
{
    put_status(stream, 0, wants_reply);
    (void)PQflush(stream->connection.pg);
}

/* Moving the slot during the recheck would hide a restore from the next start. */
static void confirm(Stream *stream)
{
    if (stream->recheck.is_open)
        return;
    put_status(stream, stream->durable, false);
    send_status(stream, false);
}

void stream_acknowledge(Stream *stream, Lsn durable)
{
    mutex_lock(&stream->mutex);
    CHECK(durable <= stream->position);
    stream->durable = durable;
    confirm(stream);
    mutex_unlock(&stream->mutex);
}

static void *beat(void *argument)
{
    Stream *stream = argument;

    mutex_lock(&stream->mutex);
    while (!stream->closing) {
        send_status(stream, true);
        condition_wait_ms(&stream->closed, &stream->mutex, stream->status_interval_ms);
    }
    mutex_unlock(&stream->mutex);
    return NULL;
}

static bool explain_failure(const Connection *connection, Error *err)
{
    /* A fault of the server's. Until a table is committed, the next session starts past it. */
    if (strstr(err->message, "could not map filen") != NULL) {
        err->kind = ERROR_RETRY;
        error_hint(err, "if Postgres fails here each time, drop the slot, and " CURE_LOG_GAP);
    }
    /* The server says this of an invalid slot, but also when it shuts down while it waits for a
     * standby. The next session's look at the slot tells which. */
    if (connection_failed_with(connection, SQLSTATE_WRONG_STATE))
        err->kind = ERROR_RETRY;
    /* It says this of a missing slot or a missing publication. */
    if (!connection_failed_with(connection, SQLSTATE_UNDEFINED_OBJECT))
        return error_wrap(err, "reading the log");
    err->kind = ERROR_GAP;
    error_wrap(err, "there is a gap in the log");
    return error_hint(err, CURE_LOG_GAP);
}

static bool start_replication(Stream *stream, const Server *server, Error *err)
{
    Connection *connection = &stream->connection;
    char from[LSN_TEXT_SIZE];
    PGresult *result;

    if (!connection_query_row(connection, &result, err,
                              "select setting from pg_settings where name = 'wal_sender_timeout'"))
        return false;
    int64_t timeout_ms = result_number(result, 0, 0);
    PQclear(result);
    stream->status_interval_ms = timeout_ms == 0 ? STATUS_INTERVAL_MS_MAX : timeout_ms / 5;
    stream->status_interval_ms =
        MAX_OF(MIN_OF(stream->status_interval_ms, STATUS_INTERVAL_MS_MAX), STATUS_INTERVAL_MS_MIN);

    Arena arena = {0};
    bool ok = connection_query(connection, NULL, err,
                               "START_REPLICATION SLOT \"%s\" LOGICAL %s"
                               " (proto_version '1', publication_names %s)",
                               server->slot, lsn_format(stream->recheck.from, from),
                               server_publication_names(server, &arena));

    arena_free(&arena);
    if (!ok)
        return explain_failure(connection, err);
    connection->cancel = NULL;
    return PQsetnonblocking(connection->pg, 1) == 0 || connection_fail(connection, NULL, err);
}

static void release(Stream *stream)
{
    connection_close(&stream->connection);
    change_decoder_close(stream->decoder);
    free(stream->xids.items);
    buffer_free(&stream->status);
    condition_destroy(&stream->closed);
    mutex_destroy(&stream->mutex);
    free(stream);
}

bool stream_check(Stream *stream, const ChangeSink *sink, bool will_commit, Error *err)
{
    Look look = {&stream->xids, stream->position, stream->in_transaction, will_commit,
                 stream->recheck.is_open};

    stream->tracker->server->control.cancel = sink->cancel;
    if (!tracker_look(stream->tracker, &look, NULL, err))
        return false;
    stream->xids.count = 0;
    tracker_tell(stream->tracker, stream->in_transaction ? stream->mark : stream->position_text,
                 sink);
    return true;
}

bool stream_wants_check(const Stream *stream)
{
    return tracker_is_due(stream->tracker, stream->in_transaction ? 0 : stream->position);
}

/* It may have to wait, and the heartbeat must go on. */
static bool look_while_reading(void *context, const ChangeSink *sink, Error *err)
{
    Stream *stream = context;

    mutex_unlock(&stream->mutex);
    bool ok = stream_check(stream, sink, false, err);

    mutex_lock(&stream->mutex);
    return ok;
}

bool stream_open(Connection *connection, Tracker *tracker, const Recheck *recheck, Stream **out,
                 Error *err)
{
    Stream *stream = NEW(Stream);

    mutex_init(&stream->mutex);
    condition_init(&stream->closed);
    stream->connection = *connection;
    *connection = (Connection){0};
    stream->tracker = tracker;
    stream->recheck = *recheck;
    stream->latest = recheck->witness;
    stream->position = recheck->until;
    lsn_format(stream->position, stream->position_text);
    if (!change_decoder_open(tracker, look_while_reading, stream, &stream->decoder, err) ||
        !start_replication(stream, tracker->server, err)) {
        release(stream);
        return false;
    }
    stream->heart = thread_start("heartbeat", beat, stream);
    *out = stream;
    return true;
}

static void set_gathering(Stream *stream, int socket, bool gathering)
{
    int bytes = gathering ? (int)GATHER_BYTES : 1;

    if (stream->gathering != gathering)
        (void)setsockopt(socket, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof bytes);
    stream->gathering = gathering;
}

/* The server answers the end of the copy once it has handled all that we sent before, and has let
 * go of the slot by the time that it is ready for a query. */
static void take_leave(Stream *stream)
{
    PGconn *pg = stream->connection.pg;
    int64_t deadline_ms = clock_monotonic_ms() + FAREWELL_MS_MAX;
    struct pollfd watched = {.fd = PQsocket(pg), .events = POLLIN};

    if (PQputCopyEnd(pg, NULL) != 1 || PQflush(pg) != 0)
        return;
    set_gathering(stream, watched.fd, false);
    for (int64_t left_ms = FAREWELL_MS_MAX; left_ms > 0;
         left_ms = deadline_ms - clock_monotonic_ms()) {
        char *data;
        int size = PQgetCopyData(pg, &data, 1);

        if (size > 0)
            PQfreemem(data);
        else if ((size < 0 && !PQisBusy(pg)) || poll(&watched, 1, (int)left_ms) <= 0 ||
                 !PQconsumeInput(pg))
            return;
    }
}

void stream_close(Stream *stream)
{
    if (stream == NULL)
        return;
    mutex_lock(&stream->mutex);
    stream->closing = true;
    condition_broadcast(&stream->closed);
    mutex_unlock(&stream->mutex);
    thread_join(stream->heart);
    take_leave(stream);
    release(stream);
}

static void note_xid(Stream *stream, uint32_t xid)
{
    XidList *xids = &stream->xids;

    if (xids->count == XIDS_MAX) {
        xids->count /= 2;
        memcpy(xids->items, xids->items + xids->count, xids->count * sizeof xid);
    }
    LIST_PUSH(xids, xid);
}

static Witness witness_of(const PgoutputMessage *begin)
{
    return (Witness){begin->begin.commit_start, begin->begin.xid, begin->begin.commit_time};
}

static bool advance_recheck(Stream *stream, const PgoutputMessage *message, Error *err)
{
    Recheck *recheck = &stream->recheck;

    if (message->kind == PGOUTPUT_BEGIN && !recheck_transaction(recheck, witness_of(message), err))
        return false;
    if (message->kind == PGOUTPUT_KEEPALIVE && !stream->in_transaction &&
        !recheck_progress(recheck, message->keepalive.sent, err))
        return false;
    stream->tracker->is_due |= !recheck->is_open;
    confirm(stream);
    return true;
}

static bool handle(Stream *stream, const PgoutputMessage *message, const ChangeSink *sink,
                   Error *err)
{
    if (UNLIKELY(stream->recheck.is_open) && !advance_recheck(stream, message, err))
        return false;
    if (message->kind == PGOUTPUT_KEEPALIVE) {
        Lsn before = stream->position;

        if (!stream->in_transaction)
            stream->position = MAX_OF(before, message->keepalive.sent);
        /* The server announces no further progress until it has an answer. */
        if (message->keepalive.wants_reply || stream->position > before)
            send_status(stream, false);
        return true;
    }
    if (stream->in_transaction == (message->kind == PGOUTPUT_BEGIN))
        return error_set(err, ERROR_FATAL, "Postgres sent a message out of order");

    switch (message->kind) {
    case PGOUTPUT_BEGIN:
        /* Positions are ends of records, so one covers this transaction if it is past the start of
         * the commit record. Where that record ends is not known until then. */
        lsn_format(message->begin.commit_start + 1, stream->mark);
        note_xid(stream, message->begin.xid);
        stream->open = witness_of(message);
        stream->in_transaction = true;
        return true;
    case PGOUTPUT_COMMIT:
        stream->position = MAX_OF(stream->position, message->commit.end);
        stream->latest = stream->open;
        stream->in_transaction = false;
        return true;
    case PGOUTPUT_ORIGIN: /* changes that were replicated into the source count like any others */
    case PGOUTPUT_TYPE:   /* only a name for an oid, which we have from the catalog */
        return true;
    case PGOUTPUT_MESSAGE:
        return error_set(err, ERROR_FATAL,
                         "Postgres sent a logical message that we did not ask for");
    default:
        /* The witness's rows are in the lake, but the server describes each relation only once. */
        return (stream->recheck.is_open && message->kind != PGOUTPUT_RELATION) ||
               change_decode(stream->decoder, message,
                             (Transaction){stream->open.commit_start, stream->open.xid,
                                           pgoutput_time_us(stream->open.commit_time),
                                           stream->mark},
                             sink, err);
    }
}

static bool explain_end(Stream *stream, Error *err)
{
    PGresult *result = PQgetResult(stream->connection.pg);

    if (PQresultStatus(result) == PGRES_FATAL_ERROR) {
        connection_fail(&stream->connection, result, err);
        explain_failure(&stream->connection, err);
    } else {
        error_set(err, ERROR_RETRY, "Postgres ended the stream, as it does when it shuts down");
    }
    PQclear(result);
    return false;
}

/* Handles the messages that libpq holds. `*drained` says that none is left. */
static bool read_buffered(Stream *stream, const ChangeSink *sink, bool stop_at_commit,
                          bool *received, bool *drained, Error *err)
{
    for (size_t total = 0; total < READ_BYTES_MAX;) {
        PgoutputMessage message;
        char *data;
        int size = PQgetCopyData(stream->connection.pg, &data, 1);

        *drained = size == 0;
        if (size <= 0)
            return size == 0 || explain_end(stream, err);
        bool ok = pgoutput_parse(&stream->parser, slice_make(data, (size_t)size), &message, err) &&
                  handle(stream, &message, sink, err);
        PQfreemem(data);
        if (!ok)
            return false;
        stream->silent_ms = 0;
        *received |= message.kind != PGOUTPUT_KEEPALIVE;
        if (stop_at_commit && message.kind == PGOUTPUT_COMMIT)
            break;
        total += (size_t)size;
    }
    return true;
}

/* Returns with the mutex held, as it was called. */
static bool wait_for_bytes(Stream *stream, const ReadLimits *limits, Error *err)
{
    struct pollfd watched[] = {
        {.fd = PQsocket(stream->connection.pg), .events = POLLIN},
        {.fd = limits->wake->descriptor, .events = POLLIN},
    };
    int64_t timeout_ms =
        stream->gathering ? MIN_OF(limits->timeout_ms, GATHER_MS) : limits->timeout_ms;
    int64_t start_ms = clock_monotonic_ms();

    mutex_unlock(&stream->mutex);
    int code = poll(watched, COUNT_OF(watched), (int)timeout_ms) < 0 ? errno : 0;
    mutex_lock(&stream->mutex);
    if (code != 0 && code != EINTR)
        return error_system(err, code, "cannot wait for Postgres");
    stream->silent_ms += MIN_OF(clock_monotonic_ms() - start_ms, timeout_ms);
    if (stream->silent_ms > SILENCE_MS_MAX)
        return error_set(err, ERROR_RETRY, "Postgres has sent nothing for %d minutes",
                         SILENCE_MS_MAX / 60000);
    return true;
}

static bool take_in(Stream *stream, Error *err)
{
    return PQconsumeInput(stream->connection.pg) || connection_fail(&stream->connection, NULL, err);
}

static bool read_some(Stream *stream, const ChangeSink *sink, const ReadLimits *limits,
                      bool *received, Error *err)
{
    PGconn *pg = stream->connection.pg;
    Lsn before = stream->position;
    bool drained = false;

    if (!read_buffered(stream, sink, limits->stop_at_commit, received, &drained, err))
        return false;
    if (!drained || *received || stream->position != before)
        return true;
    /* With encryption libpq takes in one message at a time, so a wait before each would crawl. */
    if (!stream->gathering || PQsslInUse(pg) || PQgssEncInUse(pg)) {
        if (!take_in(stream, err) ||
            !read_buffered(stream, sink, limits->stop_at_commit, received, &drained, err))
            return false;
    }
    if (!*received && stream->position == before &&
        (!wait_for_bytes(stream, limits, err) || !take_in(stream, err) ||
         !read_buffered(stream, sink, limits->stop_at_commit, received, &drained, err)))
        return false;
    set_gathering(stream, PQsocket(pg), *received);
    return true;
}

bool stream_read(Stream *stream, const ChangeSink *sink, const ReadLimits *limits, bool *received,
                 Error *err)
{
    mutex_lock(&stream->mutex);
    bool ok = read_some(stream, sink, limits, received, err);
    lsn_format(stream->position, stream->position_text);
    mutex_unlock(&stream->mutex);
    return ok;
}

const char *stream_position(const Stream *stream)
{
    return stream->position_text;
}

bool stream_in_transaction(const Stream *stream)
{
    return stream->in_transaction;
}

const char *stream_evidence(Stream *stream)
{
    return witness_format(stream->latest, stream->evidence);
}
