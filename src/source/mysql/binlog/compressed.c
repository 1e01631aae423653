#include "source/mysql/binlog/compressed.h"

#include "base/memory.h"

#define STEP_BYTES (128 * KIB)
#define KEPT_BYTES_MAX (4 * MIB)

enum {
    TAIL_IS_ZLIB = 0x80,
    TAIL_SIZE_BITS = 0x07,
    TAIL_SIZE_BYTES_MAX = 4,

    PAYLOAD_END = 0,
    PAYLOAD_ALGORITHM = 2,
    PAYLOAD_EXPANDED_SIZE = 3,
    ALGORITHM_ZSTD = 0,
    ALGORITHM_NONE = 255,
};

static const char PAYLOAD[] = "a compressed transaction";

void binlog_expander_free(BinlogExpander *expander)
{
    decompressor_free(&expander->decompressor);
    buffer_free(&expander->tail);
    buffer_free(&expander->events);
}

void binlog_expander_trim(BinlogExpander *expander)
{
    if (expander->tail.capacity + expander->events.capacity > KEPT_BYTES_MAX)
        binlog_expander_free(expander);
}

static bool check_size(const BinlogExpander *expander, uint64_t size, Error *err)
{
    return size <= expander->event_bytes_max ||
           binlog_gap(err, "a compressed event expands to more than %zu bytes",
                      expander->event_bytes_max);
}

bool binlog_expand_tail(BinlogExpander *expander, Slice *bytes, Error *err)
{
    Reader reader = reader_over(*bytes);
    uint8_t first = reader_u8(&reader);
    size_t count = first & TAIL_SIZE_BITS;
    uint64_t size = 0;

    for (size_t i = 0; i < count; i++)
        size = size << 8 | reader_u8(&reader);
    if (reader.failed || first - count != TAIL_IS_ZLIB || count > TAIL_SIZE_BYTES_MAX)
        return binlog_malformed(err, "a compressed event");
    if (!check_size(expander, size, err))
        return false;
    expander->tail.size = 0;
    if (!decompress_exact(&expander->decompressor, COMPRESSION_GZIP,
                          reader_slice(&reader, reader.left), size, &expander->tail, err))
        return binlog_malformed(err, "a compressed event");
    *bytes = buffer_slice(&expander->tail);
    return true;
}

bool binlog_payload_open(BinlogExpander *expander, Slice body, Error *err)
{
    Reader reader = reader_over(body);
    uint64_t algorithm = ALGORITHM_NONE;
    uint64_t size = 0;

    for (uint64_t field; (field = my_take_packed(&reader)) != PAYLOAD_END;) {
        Reader value = reader_over(reader_slice(&reader, my_take_packed(&reader)));

        if (field == PAYLOAD_ALGORITHM)
            algorithm = my_take_packed(&value);
        else if (field == PAYLOAD_EXPANDED_SIZE)
            size = my_take_packed(&value);
    }
    if (algorithm != ALGORITHM_ZSTD && algorithm != ALGORITHM_NONE)
        return binlog_gap(err, "a transaction is compressed in a way that walberg does not know");
    expander->is_plain = algorithm == ALGORITHM_NONE;
    expander->input = reader_slice(&reader, reader.left);
    expander->left = expander->is_plain ? expander->input.size : size;
    expander->events.size = 0;
    expander->taken = 0;
    decompress_zstd_begin(&expander->decompressor);
    return expander->left > 0 || binlog_malformed(err, PAYLOAD);
}

/* The next bytes of its events, which stay the next. */
static bool peek(BinlogExpander *expander, size_t size, Slice *out)
{
    Buffer *events = &expander->events;

    if (size > expander->left)
        return false;
    if (expander->is_plain) {
        *out = slice_make(expander->input.data + expander->taken, size);
        return true;
    }
    if (events->size - expander->taken < size && expander->taken > 0) {
        events->size -= expander->taken;
        memmove(events->data, events->data + expander->taken, events->size);
        expander->taken = 0;
    }
    while (events->size - expander->taken < size)
        if (!decompress_zstd_step(&expander->decompressor, &expander->input, STEP_BYTES, events))
            return false;
    *out = slice_make(events->data + expander->taken, size);
    return true;
}

bool binlog_payload_next(BinlogExpander *expander, BinlogEvent *out, Error *err)
{
    Slice bytes;

    if (!peek(expander, BINLOG_HEADER_SIZE, &bytes) || !binlog_event_read(bytes, out))
        return binlog_malformed(err, PAYLOAD);
    if (!check_size(expander, out->size, err))
        return false;
    if (!peek(expander, out->size, &bytes) || !binlog_event_read(bytes, out))
        return binlog_malformed(err, PAYLOAD);
    expander->taken += bytes.size;
    expander->left -= bytes.size;
    return true;
}
