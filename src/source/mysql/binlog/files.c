#include "source/mysql/binlog/files.h"

#include <zlib.h>

enum {
    FORMAT_VERSION = 4,
    SERVER_VERSION_SIZE = 50,
    CREATION_SIZE = 4,
    ALGORITHM_OFF = 0,
    ALGORITHM_CRC32 = 1,
};

static bool has_right_checksum(Slice bytes)
{
    Reader reader = reader_over(bytes);
    Slice covered = reader_slice(&reader, bytes.size - BINLOG_CHECKSUM_SIZE);

    return reader_u32_le(&reader) == crc32_z(0, covered.data, covered.size);
}

/* A format event has room for a checksum either way, and says just before that whether the file has
 * them. The rotation that leads to a file still goes by the file before. */
static bool verify(BinlogFiles *files, Slice bytes, BinlogEvent *event)
{
    if (UNLIKELY(event->type == BINLOG_EVENT_FORMAT)) {
        if (event->body.size <= BINLOG_CHECKSUM_SIZE)
            return false;
        uint8_t algorithm = event->body.data[event->body.size - BINLOG_CHECKSUM_SIZE - 1];

        files->lacks_checksums = algorithm == ALGORITHM_OFF;
        return files->lacks_checksums ||
               (algorithm == ALGORITHM_CRC32 && has_right_checksum(bytes));
    }
    if (files->lacks_checksums)
        return true;
    if (event->body.size < BINLOG_CHECKSUM_SIZE)
        return false;
    event->body.size -= BINLOG_CHECKSUM_SIZE;
    return has_right_checksum(bytes);
}

/* An event has only the low half of its offset, and the server may have left out events before it.
 * An end of 0 means that it has no place of its own, unless the offset wraps just there. */
static void advance(BinlogFiles *files, const BinlogEvent *event)
{
    uint64_t *offset = &files->cursor.offset;
    uint32_t step = event->end - (uint32_t)*offset;

    if (event->end != 0 || step == event->size)
        *offset += step;
}

/* It tells how far the server has passed over transactions that the reader has. */
static void take_heartbeat(BinlogFiles *files, const BinlogEvent *event)
{
    if (slice_is(event->body, files->cursor.file) &&
        event->end - (uint32_t)files->cursor.offset <= INT32_MAX)
        advance(files, event);
}

static bool take_rotation(BinlogFiles *files, const BinlogEvent *event, Error *err)
{
    Reader body = reader_over(event->body);
    uint64_t offset = reader_u64_le(&body);
    MyPosition next = {0};

    if (offset > UINT32_MAX || !my_position_set_file(&next, reader_slice(&body, body.left), offset))
        return binlog_malformed(err, "the name of the next file");
    files->has_jumped = !my_position_covers(&next, &files->cursor);
    files->cursor = next;
    files->is_described = false;
    return true;
}

static bool take_format(BinlogFiles *files, const BinlogEvent *event, Error *err)
{
    Reader body = reader_over(event->body);
    uint64_t version = binlog_take_number(&body, 2);

    (void)reader_slice(&body, SERVER_VERSION_SIZE + CREATION_SIZE);
    if (version != FORMAT_VERSION || reader_u8(&body) != BINLOG_HEADER_SIZE)
        return binlog_gap(err, "the file has a format that walberg does not know");
    files->created = event->time;
    files->is_described = true;
    advance(files, event);
    return true;
}

bool binlog_files_take(BinlogFiles *files, Slice bytes, BinlogEvent *out, Error *err)
{
    files->has_jumped = false;
    if (!binlog_event_read(bytes, out) || out->size != bytes.size)
        return error_set(err, ERROR_RETRY, "an event is not of the size that it states");
    if (!verify(files, bytes, out))
        return error_set(err, ERROR_RETRY, "an event does not match its checksum");
    if (out->type == BINLOG_EVENT_ROTATE)
        return take_rotation(files, out, err);
    if (out->type == BINLOG_EVENT_HEARTBEAT) {
        take_heartbeat(files, out);
        return true;
    }
    if (out->type == BINLOG_EVENT_FORMAT && files->cursor.kind == MY_POSITION_OFFSET)
        return take_format(files, out, err);
    if (UNLIKELY(!files->is_described))
        return binlog_gap(err, "an event comes before the name and the format of its file");
    /* This one is sent ahead of any offset, with its own. */
    if (out->type != BINLOG_EVENT_START_ENCRYPTION)
        advance(files, out);
    return true;
}
