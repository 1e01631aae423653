#include "query/session/message.h"

#include "base/text.h"

size_t message_begin(Buffer *out, char kind)
{
    buffer_append_byte(out, (uint8_t)kind);
    message_u32(out, 0);
    return out->size - sizeof(uint32_t);
}

void message_end(Buffer *out, size_t start)
{
    uint32_t size = __builtin_bswap32((uint32_t)(out->size - start));

    memcpy(out->data + start, &size, sizeof size);
}

void message_u16(Buffer *out, uint16_t value)
{
    value = __builtin_bswap16(value);
    buffer_append(out, &value, sizeof value);
}

void message_u32(Buffer *out, uint32_t value)
{
    value = __builtin_bswap32(value);
    buffer_append(out, &value, sizeof value);
}

void message_text(Buffer *out, const char *text)
{
    buffer_append(out, text, strlen(text) + 1);
}

void message_empty(Buffer *out, char kind)
{
    message_end(out, message_begin(out, kind));
}

void message_shape(Buffer *out, const Shape *shape)
{
    if (!shape->has_rows) {
        message_empty(out, 'n');
        return;
    }
    size_t start = message_begin(out, 'T');

    message_u16(out, (uint16_t)shape->count);
    for (size_t i = 0; i < shape->count; i++) {
        const ColumnInfo *column = &shape->columns[i];

        message_text(out, column->name);
        message_u32(out, column->relation_oid);
        message_u16(out, (uint16_t)column->column_number);
        message_u32(out, column->oid);
        message_u16(out, (uint16_t)column->length);
        message_u32(out, (uint32_t)column->modifier);
        message_u16(out, column->binary);
    }
    message_end(out, start);
}

void message_text_row(Buffer *out, const Slice *values, size_t count)
{
    size_t start = message_begin(out, 'D');

    message_u16(out, (uint16_t)count);
    for (size_t i = 0; i < count; i++) {
        message_u32(out, (uint32_t)values[i].size);
        buffer_append_slice(out, values[i]);
    }
    message_end(out, start);
}

/* An error's text may have been cut within a character. */
static void report_field(Buffer *out, char code, const char *text)
{
    buffer_append_byte(out, (uint8_t)code);
    text_append_utf8(out, slice_of_text(text));
    buffer_append_byte(out, 0);
}

/* Clients count characters, from 1. */
static size_t character_position(const char *query, size_t byte_position)
{
    size_t position = 1;

    for (size_t i = 0; i + 1 < byte_position && query[i] != '\0'; i++)
        position += (query[i] & 0xC0) != 0x80;
    return position;
}

void message_report(Buffer *out, const char *severity, const SqlError *err, const char *query)
{
    bool is_notice = text_equal(severity, "WARNING") || text_equal(severity, "NOTICE");
    size_t start = message_begin(out, is_notice ? 'N' : 'E');

    report_field(out, 'S', severity);
    report_field(out, 'V', severity);
    report_field(out, 'C', err->state);
    report_field(out, 'M', err->error.message);
    if (err->error.hint[0] != '\0')
        report_field(out, 'H', err->error.hint);
    if (query != NULL && err->position > 0)
        buffer_printf(out, "P%zu%c", character_position(query, err->position), 0);
    if (text_equal(err->error.message, MESSAGE_RESULT_CHANGED))
        report_field(out, 'R', "RevalidateCachedQuery");
    buffer_append_byte(out, 0);
    message_end(out, start);
}
