#include <math.h>

#include "base/text.h"
#include "row/cast_parts.h"
#include "row/hex.h"
#include "row/print.h"
#include "row/schema.h"

static void append_digits(Buffer *out, char before, int64_t value, size_t least)
{
    size_t count = MAX_OF(digits_count((uint64_t)value), least);

    if (before != '\0')
        buffer_append_byte(out, (uint8_t)before);
    digits_write(buffer_extend(out, count), (uint64_t)value, count);
}

static void format_date(Buffer *out, int64_t days)
{
    CalendarDate date = calendar_date(days);

    append_digits(out, date.year < 0 ? '-' : '\0', labs(date.year), YEAR_DIGITS_MIN);
    append_digits(out, '-', date.month, 2);
    append_digits(out, '-', date.day, 2);
}

static void format_clock(Buffer *out, char before, int64_t time_us)
{
    append_digits(out, before, time_us / HOUR_US, 2);
    append_digits(out, ':', time_us / MINUTE_US % 60, 2);
    append_digits(out, ':', time_us / SECOND_US % 60, 2);
    if (time_us % SECOND_US == 0)
        return;
    append_digits(out, '.', time_us % SECOND_US, FRACTION_DIGITS_MAX);
    while (out->data[out->size - 1] == '0')
        out->size--;
}

static void format_moment(Buffer *out, Moment moment, TypeKind kind)
{
    if (kind != TYPE_TIME)
        format_date(out, moment.days);
    if (kind != TYPE_DATE)
        format_clock(out, kind == TYPE_TIME ? '\0' : ' ', moment.time_us);
    if (kind == TYPE_TIMESTAMPTZ)
        buffer_append_text(out, "+00");
}

static bool is_bare_in_json(const Column *column, size_t row)
{
    TypeKind kind = column->type.kind;

    if (!type_is_primitive(column->type))
        return true;
    if (type_kind_is_real(kind))
        return isfinite(cast_real_of(column, row));
    return kind == TYPE_BOOLEAN || kind == TYPE_INT || kind == TYPE_LONG || kind == TYPE_DECIMAL;
}

static void format_json(const Column *column, size_t row, Buffer *out)
{
    if (column_state(column, row) != VALUE_PRESENT) {
        buffer_append_text(out, "null");
    } else if (is_bare_in_json(column, row)) {
        cast_format(column, row, out);
    } else if (column->type.kind == TYPE_STRING) {
        text_append_json(out, column_bytes(column, row));
    } else {
        buffer_append_text(out, column->type.kind == TYPE_BINARY ? "\"\\" : "\"");
        cast_format(column, row, out);
        buffer_append_byte(out, '"');
    }
}

static void format_list(const Column *column, size_t row, Buffer *out)
{
    buffer_append_byte(out, '[');
    for (size_t at = column_start(column, row); at < column_end(column, row); at++) {
        buffer_append_text(out, at > column_start(column, row) ? "," : "");
        format_json(column->elements, at, out);
    }
    buffer_append_byte(out, ']');
}

static void format_struct(const Column *column, size_t row, Buffer *out)
{
    for (size_t i = 0; i < column->member_count; i++) {
        buffer_append_byte(out, i == 0 ? '{' : ',');
        text_append_json(out, slice_of_text(column->type.members->fields[i].name));
        buffer_append_byte(out, ':');
        format_json(&column->members[i], row, out);
    }
    buffer_append_byte(out, '}');
}

void cast_format(const Column *column, size_t row, Buffer *out)
{
    switch (column->type.is_list ? TYPE_LIST : column->type.kind) {
    case TYPE_BOOLEAN:
        buffer_append_text(out, cast_whole_of(column, row) != 0 ? "true" : "false");
        break;
    case TYPE_INT:
    case TYPE_LONG:
    case TYPE_DECIMAL:
        print_decimal(out, cast_whole_of(column, row), column->type.scale);
        break;
    case TYPE_FLOAT:
        print_float(out, (float)cast_real_of(column, row), PRINT_SHORTEST);
        break;
    case TYPE_DOUBLE:
        print_double(out, cast_real_of(column, row), PRINT_SHORTEST);
        break;
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        format_moment(out, cast_moment_of(column, row), column->type.kind);
        break;
    case TYPE_UUID:
        hex_append_uuid(out, column_bytes(column, row).data);
        break;
    case TYPE_STRING:
        buffer_append_slice(out, column_bytes(column, row));
        break;
    case TYPE_BINARY:
        buffer_append_text(out, "\\x");
        hex_append(out, column_bytes(column, row));
        break;
    case TYPE_STRUCT:
        format_struct(column, row, out);
        break;
    case TYPE_LIST:
        format_list(column, row, out);
        break;
    }
}
