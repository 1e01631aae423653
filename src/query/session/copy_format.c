#include "query/session/copy_format.h"

static const char controls[] = "\b\f\n\r\t\v";
static const char control_letters[] = "bfnrtv";

CopyFormat copy_format_of(bool is_csv)
{
    CopyFormat format = {.is_csv = is_csv,
                         .delimiter = is_csv ? ',' : '\t',
                         .quote = '"',
                         .escape = '"',
                         .null = is_csv ? "" : "\\N"};

    copy_format_finish(&format);
    return format;
}

void copy_format_finish(CopyFormat *format)
{
    memset(format->is_special, 0, sizeof format->is_special);
    for (const char *at = format->is_csv ? "\n\r" : controls; *at != '\0'; at++)
        format->is_special[(uint8_t)*at] = true;
    format->is_special[(uint8_t)(format->is_csv ? format->quote : '\\')] = true;
    format->is_special[(uint8_t)format->delimiter] = true;
    format->null_size = strlen(format->null);
}

static bool has_special(const CopyFormat *format, Slice value)
{
    bool found = false;

    for (size_t i = 0; i < value.size; i++)
        found |= format->is_special[value.data[i]];
    return found;
}

static void append_escaped(const CopyFormat *format, Slice value, Buffer *out)
{
    for (size_t i = 0; i < value.size; i++) {
        uint8_t byte = value.data[i];

        if (format->is_special[byte]) {
            const char *control = strchr(controls, byte);

            buffer_append_byte(out, '\\');
            byte = control != NULL ? (uint8_t)control_letters[control - controls] : byte;
        }
        buffer_append_byte(out, byte);
    }
}

static void append_quoted(const CopyFormat *format, Slice value, Buffer *out)
{
    buffer_append_byte(out, (uint8_t)format->quote);
    for (size_t i = 0; i < value.size; i++) {
        if (value.data[i] == (uint8_t)format->quote || value.data[i] == (uint8_t)format->escape)
            buffer_append_byte(out, (uint8_t)format->escape);
        buffer_append_byte(out, value.data[i]);
    }
    buffer_append_byte(out, (uint8_t)format->quote);
}

/* In CSV a value is quoted if it could be taken for NULL, or for the line that ends the data. */
static void append_value(const CopyFormat *format, Slice value, bool is_forced, bool is_alone,
                         Buffer *out)
{
    bool is_special = has_special(format, value);

    if (format->is_csv && (is_special || is_forced || (is_alone && slice_is(value, "\\.")) ||
                           slice_equal(value, slice_make(format->null, format->null_size))))
        append_quoted(format, value, out);
    else if (is_special)
        append_escaped(format, value, out);
    else
        buffer_append_slice(out, value);
}

void copy_format_header(const CopyFormat *format, const Shape *shape, Buffer *out)
{
    for (size_t i = 0; i < shape->count; i++) {
        if (i > 0)
            buffer_append_byte(out, (uint8_t)format->delimiter);
        append_value(format, slice_of_text(shape->columns[i].name), false, shape->count == 1, out);
    }
    buffer_append_byte(out, '\n');
}

void copy_format_row(const CopyFormat *format, Slice row, size_t count, Buffer *out)
{
    Reader reader = row_reader(row);
    Slice value;

    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            buffer_append_byte(out, (uint8_t)format->delimiter);
        if (row_value(&reader, &value))
            append_value(format, value, format->forces_quote != NULL && format->forces_quote[i],
                         count == 1, out);
        else
            buffer_append(out, format->null, format->null_size);
    }
    buffer_append_byte(out, '\n');
}
