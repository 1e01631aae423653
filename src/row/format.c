#include "row/format.h"

#include <inttypes.h>
#include <time.h>

#include "base/text.h"
#include "row/calendar.h"
#include "row/hex.h"
#include "row/print.h"

static void append_decimal(Buffer *out, const Column *column, size_t row)
{
    Int128 value;

    if (column->width == sizeof value)
        memcpy(&value, column_bytes(column, row).data, sizeof value);
    else
        value = column->width == 4 ? column_int32(column, row) : column_int64(column, row);
    print_decimal(out, value, column->type.scale);
}

static void append_calendar(Buffer *out, int64_t seconds, TypeKind kind)
{
    time_t moment = seconds;
    struct tm parts;

    CHECK(gmtime_r(&moment, &parts) != NULL);
    if (kind != TYPE_TIME)
        buffer_printf(out, "%04d-%02d-%02d%s", parts.tm_year + 1900, parts.tm_mon + 1,
                      parts.tm_mday, kind == TYPE_DATE ? "" : " ");
    if (kind != TYPE_DATE)
        buffer_printf(out, "%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
}

static void append_instant(Buffer *out, int64_t us, TypeKind kind)
{
    int64_t fraction = us % SECOND_US;

    append_calendar(out, us / SECOND_US - (fraction < 0), kind);
    if (fraction != 0)
        buffer_printf(out, ".%06" PRId64, fraction < 0 ? fraction + SECOND_US : fraction);
    if (kind == TYPE_TIMESTAMPTZ)
        buffer_append_text(out, "+00");
}

static void append_float(Buffer *out, Slice bytes)
{
    float narrow;
    double wide;

    if (bytes.size == sizeof narrow) {
        memcpy(&narrow, bytes.data, sizeof narrow);
        buffer_printf(out, "%.9g", (double)narrow);
    } else {
        memcpy(&wide, bytes.data, sizeof wide);
        buffer_printf(out, "%.17g", wide);
    }
}

static void append_plain(Buffer *out, const Column *column, size_t row)
{
    Slice bytes = column_bytes(column, row);
    TypeKind kind = column->type.kind;

    CHECK(bytes.data != NULL || kind == TYPE_STRING || kind == TYPE_BINARY);
    switch (kind) {
    case TYPE_BOOLEAN:
        buffer_append_byte(out, bytes.data[0] ? 't' : 'f');
        break;
    case TYPE_INT:
        buffer_printf(out, "%" PRId32, column_int32(column, row));
        break;
    case TYPE_LONG:
        buffer_printf(out, "%" PRId64, column_int64(column, row));
        break;
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        append_float(out, bytes);
        break;
    case TYPE_DECIMAL:
        append_decimal(out, column, row);
        break;
    case TYPE_DATE:
        append_calendar(out, column_int32(column, row) * DAY_SECONDS, kind);
        break;
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        append_instant(out, column_int64(column, row), kind);
        break;
    case TYPE_UUID:
        hex_append_uuid(out, bytes.data);
        break;
    case TYPE_BINARY:
        buffer_append_text(out, "\\x");
        hex_append(out, bytes);
        break;
    case TYPE_STRING:
        buffer_append_slice(out, bytes);
        break;
    case TYPE_STRUCT:
    case TYPE_LIST:
        UNREACHABLE();
    }
}

static void append_json(Buffer *out, const Column *column, size_t row)
{
    if (column_state(column, row) != VALUE_PRESENT) {
        buffer_append_text(out, "null");
    } else if (column->elements != NULL) {
        buffer_append_byte(out, '[');
        for (size_t at = column_start(column, row); at < column_end(column, row); at++) {
            buffer_append_text(out, at > column_start(column, row) ? "," : "");
            append_json(out, column->elements, at);
        }
        buffer_append_byte(out, ']');
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++) {
            buffer_append_byte(out, i == 0 ? '{' : ',');
            text_append_json(out, slice_of_text(column->type.members->fields[i].name));
            buffer_append_byte(out, ':');
            append_json(out, &column->members[i], row);
        }
        buffer_append_byte(out, '}');
    } else {
        Buffer text = {0};

        append_plain(&text, column, row);
        text_append_json(out, buffer_slice(&text));
        buffer_free(&text);
    }
}

void format_key(const Schema *schema, const Batch *batch, size_t row, Buffer *out)
{
    const char *separator = "";

    buffer_append_byte(out, '{');
    for (size_t i = 0; i < schema->count; i++) {
        if (!schema->fields[i].is_key)
            continue;
        buffer_append_text(out, separator);
        text_append_json(out, slice_of_text(schema->fields[i].name));
        buffer_append_byte(out, ':');
        append_json(out, &batch->columns[i], row);
        separator = ",";
    }
    buffer_append_byte(out, '}');
}
