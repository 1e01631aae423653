#include "source/mysql/binlog/prepared.h"

#include "base/text.h"

/* What goes before a held event's body. */
typedef struct {
    uint32_t size;
    uint16_t flags;
    uint16_t type;
} Record;

void binlog_prepared_free(BinlogPrepared *prepared)
{
    for (size_t i = 0; i < prepared->waiting.count; i++)
        free(prepared->waiting.items[i].xid);
    free(prepared->waiting.items);
    scratch_close(&prepared->older);
    buffer_free(&prepared->newer);
    buffer_free(&prepared->xid);
    buffer_free(&prepared->event);
}

static uint64_t total_size(const BinlogPrepared *prepared)
{
    return prepared->older.size + prepared->newer.size;
}

void binlog_prepared_begin(BinlogPrepared *prepared)
{
    prepared->start = total_size(prepared);
    prepared->xid.size = 0;
}

bool binlog_prepared_add(BinlogPrepared *prepared, const BinlogEvent *event, Error *err)
{
    Record record = {(uint32_t)event->body.size, event->flags, event->type};

    buffer_append(&prepared->newer, &record, sizeof record);
    if (prepared->newer.size + event->body.size <= prepared->memory_bytes_max) {
        buffer_append_slice(&prepared->newer, event->body);
        return true;
    }
    if (!scratch_append(&prepared->older, buffer_slice(&prepared->newer), err) ||
        !scratch_append(&prepared->older, event->body, err))
        return error_wrap(err, "holding the rows of a prepared XA transaction");
    prepared->newer.size = 0;
    return true;
}

bool binlog_prepared_name(BinlogPrepared *prepared, Slice xid, Error *err)
{
    if (xid.size > BINLOG_XID_TEXT_MAX)
        return binlog_malformed(err, "the name of an XA transaction");
    prepared->xid.size = 0;
    buffer_append_slice(&prepared->xid, xid);
    return true;
}

static void forget(const BinlogPrepared *prepared, BinlogExtent extent)
{
    uint64_t end = MIN_OF(extent.end, prepared->older.size);

    if (extent.start < end)
        scratch_forget(&prepared->older, extent.start, end - extent.start);
}

static BinlogExtent take_out(BinlogPrepared *prepared, size_t index)
{
    BinlogPreparation *item = &prepared->waiting.items[index];
    BinlogExtent extent = item->extent;

    free(item->xid);
    memmove(item, item + 1, (--prepared->waiting.count - index) * sizeof *item);
    return extent;
}

static bool take_named(BinlogPrepared *prepared, Slice xid, BinlogExtent *out)
{
    for (size_t i = prepared->waiting.count; i-- > 0;) {
        if (slice_is(xid, prepared->waiting.items[i].xid)) {
            *out = take_out(prepared, i);
            return true;
        }
    }
    return false;
}

void binlog_prepared_keep(BinlogPrepared *prepared)
{
    BinlogExtent extent = {prepared->start, total_size(prepared)};

    binlog_prepared_roll_back(prepared, buffer_slice(&prepared->xid));
    if (prepared->waiting.count == BINLOG_PREPARED_MAX)
        forget(prepared, take_out(prepared, 0));
    LIST_PUSH(&prepared->waiting,
              (BinlogPreparation){text_copy(buffer_text(&prepared->xid)), extent});
}

void binlog_prepared_release(BinlogPrepared *prepared)
{
    prepared->released = (BinlogExtent){prepared->start, total_size(prepared)};
    prepared->next = prepared->released.start;
}

bool binlog_prepared_commit(BinlogPrepared *prepared, Slice xid)
{
    if (!take_named(prepared, xid, &prepared->released))
        return false;
    prepared->next = prepared->released.start;
    return true;
}

void binlog_prepared_roll_back(BinlogPrepared *prepared, Slice xid)
{
    BinlogExtent extent;

    if (take_named(prepared, xid, &extent))
        forget(prepared, extent);
}

/* No event is part in the file and part in memory. */
static bool take(BinlogPrepared *prepared, size_t size, Slice *out, Error *err)
{
    uint64_t offset = prepared->next;

    prepared->next += size;
    if (offset >= prepared->older.size) {
        *out = slice_make(prepared->newer.data + (offset - prepared->older.size), size);
        return true;
    }
    uint8_t *room = buffer_reserve(&prepared->event, size);

    *out = slice_make(room, size);
    return scratch_read(&prepared->older, offset, room, size, err);
}

bool binlog_prepared_next(BinlogPrepared *prepared, BinlogEvent *out, Error *err)
{
    Record record;
    Slice bytes;

    if (!take(prepared, sizeof record, &bytes, err))
        return false;
    memcpy(&record, bytes.data, sizeof record);
    *out = (BinlogEvent){
        .type = (uint8_t)record.type,
        .size = BINLOG_HEADER_SIZE + record.size,
        .flags = record.flags,
    };
    return take(prepared, record.size, &out->body, err);
}

void binlog_prepared_trim(BinlogPrepared *prepared)
{
    forget(prepared, prepared->released);
    prepared->released = (BinlogExtent){0};
    prepared->next = 0;
    buffer_free(&prepared->event);
    if (prepared->waiting.count == 0) {
        scratch_close(&prepared->older);
        prepared->newer.size = 0;
    }
}
