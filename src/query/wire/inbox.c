#include "query/wire/inbox.h"

#include "base/reader.h"

#define KEPT_BYTES_MAX (256 * KIB) /* between messages */

static void drop_taken(Inbox *inbox)
{
    Buffer *bytes = &inbox->bytes;

    if (inbox->taken == 0)
        return;
    bytes->size -= inbox->taken;
    memmove(bytes->data, bytes->data + inbox->taken, bytes->size);
    inbox->taken = 0;
    if (bytes->size == 0 && bytes->capacity > KEPT_BYTES_MAX)
        buffer_free(bytes);
}

static bool take(Inbox *inbox, size_t size, int64_t deadline_ms, Slice *out, SqlError *err)
{
    while (inbox->bytes.size - inbox->taken < size) {
        drop_taken(inbox);
        if (!inbox->peer->calls->receive(inbox->peer, &inbox->bytes, deadline_ms, err))
            return false;
    }
    *out = slice_make(inbox->bytes.data + inbox->taken, size);
    inbox->taken += size;
    return true;
}

bool inbox_kind(Inbox *inbox, int64_t deadline_ms, uint8_t *out, SqlError *err)
{
    Slice byte;

    if (!take(inbox, 1, deadline_ms, &byte, err))
        return false;
    *out = byte.data[0];
    return true;
}

bool inbox_body(Inbox *inbox, size_t size_max, int64_t deadline_ms, Slice *out, SqlError *err)
{
    if (!take(inbox, sizeof(uint32_t), deadline_ms, out, err))
        return false;
    Reader reader = reader_over(*out);
    size_t length = reader_u32_be(&reader);

    if (length >= sizeof(uint32_t) && length - sizeof(uint32_t) <= size_max)
        return take(inbox, length - sizeof(uint32_t), deadline_ms, out, err);
    sql_fail(err, SQLSTATE_PROTOCOL_VIOLATION, "invalid message length %zu", length);
    return sql_hint(err, "such a message can hold at most %zu bytes", size_max);
}
