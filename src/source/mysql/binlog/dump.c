#include "source/mysql/binlog/dump.h"

#include "base/clock.h"
#include "base/random.h"
#include "source/mysql/binlog/event.h"

#define HEARTBEAT_NS "1000000000"

enum {
    DUMP_THROUGH_GTIDS = 0x04,
    PACKET_EVENT = 0,
    SET_IS_TAGGED = 1,

    /* As long as a replica waits. MariaDB is silent while it passes over what the reader has. */
    SILENCE_MS_MAX = 60 * 1000,
    WAIT_MS = 1000,

    MARIADB_LACKS_GTID = 1945,
    MARIADB_HAS_HOLE = 1951,
    MARIADB_HAS_DIVERGED = 1955,
    MARIADB_HAS_TWIN = 4052,
};

#define NO_SUCH_FILE "Could not find first log file name"
#define COULD_NOT_SEND "the server could not send the binlog"
#define IS_PURGED "the server has purged a part of the binlog that the lake lacks"
#define HAS_DIVERGED "the server's binlog does not lead on from where the lake is"

/* The server has one number for all of these, and does not translate their words. */
static const struct {
    const char *words;
    ErrorKind kind;
    const char *context;
} CAUSES[] = {
    {"same server_uuid/server_id", ERROR_RETRY, "another reader has taken our server id"},
    {"my_net_write", ERROR_RETRY, COULD_NOT_SEND},
    {"flush_net", ERROR_RETRY, COULD_NOT_SEND},
    {"net_flush", ERROR_RETRY, COULD_NOT_SEND},
    {"Failed to run hook", ERROR_RETRY, COULD_NOT_SEND},
    {"out of memory", ERROR_RETRY, COULD_NOT_SEND},
    {"memory allocation failed", ERROR_RETRY, COULD_NOT_SEND},
    {"Binary log is not open", ERROR_RETRY, COULD_NOT_SEND},
    {"purged", ERROR_GAP, IS_PURGED},
    {NO_SUCH_FILE, ERROR_GAP, IS_PURGED},
    {"has more GTIDs", ERROR_GAP, HAS_DIVERGED},
    {"not in the master's binlog", ERROR_GAP, HAS_DIVERGED},
    {"missing the GTID", ERROR_GAP, HAS_DIVERGED},
    {"position > file size", ERROR_GAP, HAS_DIVERGED},
    {"impossible position", ERROR_GAP, HAS_DIVERGED},
    {"could not find next log", ERROR_GAP, HAS_DIVERGED},
    {"GTID_MODE", ERROR_GAP, "the server's gtid_mode has changed"},
    {"anonymous transaction", ERROR_GAP, "the server's gtid_mode has changed"},
    {"", ERROR_GAP, "the server cannot read its binlog"},
};

void binlog_dump_explain(Error *err)
{
    size_t i = 0;

    while (strcasestr(err->message, CAUSES[i].words) == NULL)
        i++;
    err->kind = CAUSES[i].kind;
    error_format_context(err, "%s", CAUSES[i].context);
    error_format_hint(err, "%s", err->kind == ERROR_GAP ? CURE_LOG_GAP : "");
}

static void put_number(Buffer *out, uint64_t value, size_t size)
{
    buffer_append(out, &value, size);
}

/* A server before 8.3 knows only the form without tags. */
void binlog_dump_encode_gtids(const MyPosition *gtids, Buffer *out)
{
    const MyInterval *items = gtids->intervals.items;
    size_t count = gtids->intervals.count;
    uint64_t writers = 0;
    bool is_tagged = false;

    for (size_t i = 0; i < count; i++) {
        writers += i == 0 || my_interval_compare_writers(&items[i - 1], &items[i]) != 0;
        is_tagged |= items[i].tag[0] != '\0';
    }
    put_number(
        out, is_tagged ? (uint64_t)SET_IS_TAGGED << 56 | writers << 8 | SET_IS_TAGGED : writers, 8);
    for (size_t i = 0, end = 0; i < count;) {
        while (end < count && my_interval_compare_writers(&items[i], &items[end]) == 0)
            end++;
        buffer_append(out, items[i].uuid, MY_UUID_SIZE);
        if (is_tagged) {
            put_number(out, 2 * strlen(items[i].tag), 1);
            buffer_append_text(out, items[i].tag);
        }
        put_number(out, end - i, 8);
        for (; i < end; i++) {
            put_number(out, items[i].first, 8);
            put_number(out, items[i].last + 1, 8);
        }
    }
}

/* A server ends the dump of another reader with the same id, or on MySQL with the same UUID. People
 * number their replicas from 1, so ours are drawn from the upper half. */
static uint32_t draw_server_id(void)
{
    return (uint32_t)random_u64() | UINT32_C(1) << 31;
}

/* Each flavour passes over what is meant for the other, and MySQL 8.4 has new names. */
static bool introduce(MyConnection *connection, Error *err)
{
    char uuid[UUID_TEXT_SIZE];

    random_uuid(uuid);
    return my_execute(connection, err,
                      "set @source_binlog_checksum = 'CRC32', @master_binlog_checksum = 'CRC32',"
                      " @source_heartbeat_period = " HEARTBEAT_NS ","
                      " @master_heartbeat_period = " HEARTBEAT_NS ","
                      " @replica_uuid = '%s', @slave_uuid = '%s', @mariadb_slave_capability = 4",
                      uuid, uuid);
}

/* Without strict mode, a GTID that it lacks would do if it has others around it. */
static bool set_domains(MyConnection *connection, const MyPosition *from, Error *err)
{
    char *text = my_position_text(from);
    bool ok =
        my_execute(connection, err, "set @slave_connect_state = '%s', @slave_gtid_strict_mode = 1",
                   from->kind == MY_POSITION_NONE ? "" : text);

    free(text);
    return ok;
}

static void request_gtids(const MyPosition *from, Buffer *body)
{
    Buffer set = {0};

    binlog_dump_encode_gtids(from, &set);
    put_number(body, DUMP_THROUGH_GTIDS, 2);
    put_number(body, draw_server_id(), 4);
    put_number(body, 0, 4); /* the size of a file's name */
    put_number(body, BINLOG_FIRST_OFFSET, 8);
    put_number(body, set.size, 4);
    buffer_append_slice(body, buffer_slice(&set));
    buffer_free(&set);
}

static void request_file(const MyPosition *from, Buffer *body)
{
    bool has_file = from->kind == MY_POSITION_OFFSET;

    put_number(body, has_file && from->offset <= UINT32_MAX ? from->offset : BINLOG_FIRST_OFFSET,
               4);
    put_number(body, 0, 2); /* flags */
    put_number(body, draw_server_id(), 4);
    buffer_append_text(body, has_file ? from->file : "");
}

bool binlog_dump_open(BinlogDump *dump, const MyServer *server, MyPositionKind counting,
                      const MyPosition *from, const Flag *cancel, Error *err)
{
    Buffer body = {0};

    *dump = (BinlogDump){0};
    if (!my_server_connect(server, cancel, &dump->connection, err) ||
        !introduce(dump->connection, err) ||
        (counting == MY_POSITION_DOMAINS && !set_domains(dump->connection, from, err)))
        return false;
    if (counting == MY_POSITION_GTIDS)
        request_gtids(from, &body);
    else
        request_file(from, &body);
    bool ok = my_send_command(
        dump->connection, counting == MY_POSITION_GTIDS ? MY_COMMAND_DUMP_GTID : MY_COMMAND_DUMP,
        buffer_slice(&body), err);

    buffer_free(&body);
    return ok;
}

void binlog_dump_close(BinlogDump *dump)
{
    my_close(dump->connection);
    dump->connection = NULL;
}

static bool explain(BinlogDump *dump, Error *err)
{
    switch (my_error_code(dump->connection)) {
    case MY_ER_UNREADABLE_LOG:
    case MARIADB_LACKS_GTID:
    case MARIADB_HAS_HOLE:
    case MARIADB_HAS_DIVERGED:
    case MARIADB_HAS_TWIN:
        dump->lacks_file = strstr(err->message, NO_SUCH_FILE) != NULL;
        binlog_dump_explain(err);
        return false;
    default:
        return error_wrap(err, "reading the binlog");
    }
}

/* Heartbeats wait for us in the socket, so a time in which we did not read is never silence. */
static bool bear_silence(BinlogDump *dump, Error *err)
{
    int64_t now_ms = clock_monotonic_ms();

    if (dump->quiet_since_ms == 0)
        dump->quiet_since_ms = now_ms;
    return now_ms - dump->quiet_since_ms < SILENCE_MS_MAX ||
           error_set(err, ERROR_RETRY, "the server has sent nothing of the binlog for %d s",
                     SILENCE_MS_MAX / 1000);
}

bool binlog_dump_read(BinlogDump *dump, int64_t timeout_ms, const Flag *wake, Slice *event,
                      Error *err)
{
    if (!my_read_packet(dump->connection, timeout_ms, wake, event, err))
        return explain(dump, err);
    if (event->data == NULL)
        return bear_silence(dump, err);
    dump->quiet_since_ms = 0;
    if (event->size == 0 || event->data[0] != PACKET_EVENT)
        return error_set(err, ERROR_RETRY, "the server has stopped sending the binlog");
    *event = slice_make(event->data + 1, event->size - 1);
    return true;
}

bool binlog_dump_wait(BinlogDump *dump, const Flag *cancel, Slice *event, Error *err)
{
    do {
        if (cancel != NULL && flag_is_raised(cancel))
            return error_set(err, ERROR_CANCELLED, "stopped while waiting for the binlog");
        if (!binlog_dump_read(dump, WAIT_MS, cancel, event, err))
            return false;
    } while (event->data == NULL);
    return true;
}
