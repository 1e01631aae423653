/* What all events of the log have in common. */
#ifndef WALBERG_SOURCE_MYSQL_BINLOG_EVENT_H
#define WALBERG_SOURCE_MYSQL_BINLOG_EVENT_H

#include "base/error.h"
#include "base/reader.h"
#include "lake/cures.h"
#include "source/mysql/protocol.h"

/* The server's numbers. From 160 on they are MariaDB's. */
typedef enum {
    BINLOG_EVENT_QUERY = 2,
    BINLOG_EVENT_STOP = 3,
    BINLOG_EVENT_ROTATE = 4,
    BINLOG_EVENT_INTVAR = 5,
    BINLOG_EVENT_APPEND_BLOCK = 9,
    BINLOG_EVENT_RAND = 13,
    BINLOG_EVENT_USER_VAR = 14,
    BINLOG_EVENT_FORMAT = 15,
    BINLOG_EVENT_XID = 16,
    BINLOG_EVENT_BEGIN_LOAD = 17,
    BINLOG_EVENT_EXECUTE_LOAD = 18,
    BINLOG_EVENT_TABLE_MAP = 19,
    BINLOG_EVENT_INSERT_V1 = 23,
    BINLOG_EVENT_UPDATE_V1 = 24,
    BINLOG_EVENT_DELETE_V1 = 25,
    BINLOG_EVENT_INCIDENT = 26,
    BINLOG_EVENT_HEARTBEAT = 27,
    BINLOG_EVENT_IGNORABLE = 28,
    BINLOG_EVENT_ROWS_QUERY = 29,
    BINLOG_EVENT_INSERT = 30,
    BINLOG_EVENT_UPDATE = 31,
    BINLOG_EVENT_DELETE = 32,
    BINLOG_EVENT_GTID = 33,
    BINLOG_EVENT_ANONYMOUS_GTID = 34,
    BINLOG_EVENT_PREVIOUS_GTIDS = 35,
    BINLOG_EVENT_TRANSACTION_CONTEXT = 36,
    BINLOG_EVENT_VIEW_CHANGE = 37,
    BINLOG_EVENT_XA_PREPARE = 38,
    BINLOG_EVENT_PARTIAL_UPDATE = 39,
    BINLOG_EVENT_PAYLOAD = 40,
    BINLOG_EVENT_TAGGED_GTID = 42,
    BINLOG_EVENT_ANNOTATE_ROWS = 160,
    BINLOG_EVENT_CHECKPOINT = 161,
    BINLOG_EVENT_DOMAIN_GTID = 162,
    BINLOG_EVENT_GTID_LIST = 163,
    BINLOG_EVENT_START_ENCRYPTION = 164,
    BINLOG_EVENT_COMPRESSED_QUERY = 165,
    BINLOG_EVENT_COMPRESSED_INSERT_V1 = 166,
    BINLOG_EVENT_COMPRESSED_UPDATE_V1 = 167,
    BINLOG_EVENT_COMPRESSED_DELETE_V1 = 168,
    BINLOG_EVENT_COMPRESSED_INSERT = 169,
    BINLOG_EVENT_COMPRESSED_UPDATE = 170,
    BINLOG_EVENT_COMPRESSED_DELETE = 171,
} BinlogEventType;

enum {
    BINLOG_HEADER_SIZE = 19,
    BINLOG_CHECKSUM_SIZE = 4,
    BINLOG_FIRST_OFFSET = 4, /* of an event in a file */
    BINLOG_TABLE_ID_SIZE = 6,

    BINLOG_FLAG_THREAD_SPECIFIC = 0x04,
    BINLOG_FLAG_ARTIFICIAL = 0x20, /* made up for the dump, and not in the file */
    BINLOG_FLAG_IGNORABLE = 0x80,
};

typedef struct {
    uint32_t time; /* in seconds */
    uint8_t type;
    uint32_t server;
    uint32_t size; /* with the header and any checksum */
    uint32_t end;  /* the low bits of the offset after it; or 0 */
    uint16_t flags;
    Slice body;
} BinlogEvent;

/* Of up to 8 bytes, lowest first. */
static inline uint64_t binlog_take_number(Reader *reader, size_t size)
{
    Slice bytes = reader_slice(reader, size);
    uint64_t value = 0;

    for (size_t i = 0; i < bytes.size; i++)
        value |= (uint64_t)bytes.data[i] << (8 * i);
    return value;
}

static inline bool binlog_has_bit(Slice bitmap, size_t index)
{
    return (bitmap.data[index / 8] >> index % 8 & 1) != 0;
}

/* The body is all that follows the header. */
MUST_CHECK static inline bool binlog_event_read(Slice bytes, BinlogEvent *out)
{
    Reader reader = reader_over(bytes);

    out->time = reader_u32_le(&reader);
    out->type = reader_u8(&reader);
    out->server = reader_u32_le(&reader);
    out->size = reader_u32_le(&reader);
    out->end = reader_u32_le(&reader);
    out->flags = (uint16_t)binlog_take_number(&reader, 2);
    out->body = reader_slice(&reader, reader.left);
    return !reader.failed;
}

/* For one that has no rows or statement, and is no edge of a file or a transaction. ERROR_GAP
 * unless it is known to change nothing. */
MUST_CHECK bool binlog_event_pass(const BinlogEvent *event, Error *err);

/* Both yield false. */
#define binlog_gap(err, ...) \
    (error_format(err, ERROR_GAP, __VA_ARGS__), error_hint(err, CURE_LOG_GAP))
#define binlog_malformed(err, what) binlog_gap(err, "%s is malformed", what)

/* Follows what keeps a gap from coming back. */
#define THEN_MEND_GAP "; then " CURE_LOG_GAP

#endif
