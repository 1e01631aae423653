#include "query/values/output.h"

#include "query/values/codec.h"
#include "query/values/quoting.h"
#include "row/hex.h"
#include "row/print_time.h"

/* What is known of a value's type. */
typedef struct {
    uint32_t oid;
    const SqlField *fields;
    size_t field_count;
} Hint;

static void append_value(Buffer *out, const Datum *value, Hint hint, const Conventions *style);

static Hint hint_of(const SqlType *type)
{
    return (Hint){type->base->oid, type->fields, type->field_count};
}

static bool is_vector(uint32_t oid)
{
    return oid == OID_INT2VECTOR || oid == OID_OIDVECTOR;
}

static bool holds_integers(const Datum *list)
{
    return list->count == 0 || list->items[0].kind == DATUM_INTEGER;
}

static void append_vector(Buffer *out, const Datum *list)
{
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            buffer_append_byte(out, ' ');
        print_integer(out, list->items[i].is_null ? 0 : list->items[i].integer);
    }
}

static void append_array(Buffer *out, const Datum *list, Hint hint, const Conventions *style)
{
    char delimiter = array_delimiter(hint.oid);

    buffer_append_byte(out, '{');
    for (size_t i = 0; i < list->count; i++) {
        const Datum *item = &list->items[i];

        if (i > 0)
            buffer_append_byte(out, (uint8_t)delimiter);
        size_t start = out->size;

        if (item->is_null) {
            buffer_append_text(out, "NULL");
            continue;
        }
        append_value(out, item, hint, style);
        if (item->kind != DATUM_LIST || is_vector(hint.oid))
            quote_element(out, start, delimiter);
    }
    buffer_append_byte(out, '}');
}

static void append_record(Buffer *out, const Datum *record, Hint hint, const Conventions *style)
{
    bool is_known = hint.field_count == record->count;

    buffer_append_byte(out, '(');
    for (size_t i = 0; i < record->count; i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        size_t start = out->size;

        if (record->items[i].is_null)
            continue;
        if (is_known)
            value_append_typed(out, &record->items[i], &hint.fields[i].type, style);
        else
            append_value(out, &record->items[i], (Hint){0}, style);
        quote_field(out, start);
    }
    buffer_append_byte(out, ')');
}

/* Ranges of instants are held in UTC. */
static void append_held_text(Buffer *out, Slice text, uint32_t oid, const Conventions *style)
{
    SqlError ignored;

    if (LIKELY(oid != OID_TSTZRANGE && oid != OID_TSTZMULTIRANGE) ||
        !codec_reprint(codec_of_oid(oid), text, &conventions_of_lake, style, out, &ignored))
        buffer_append_slice(out, text);
}

static void append_value(Buffer *out, const Datum *value, Hint hint, const Conventions *style)
{
    switch (value->kind) {
    case DATUM_BOOL:
        buffer_append_byte(out, value->integer != 0 ? 't' : 'f');
        break;
    case DATUM_INTEGER:
        print_integer(out, value->integer);
        break;
    case DATUM_DECIMAL:
        print_decimal(out, value->decimal, value->scale);
        break;
    case DATUM_FLOAT:
        print_float(out, (float)value->real, style->extra_float_digits);
        break;
    case DATUM_DOUBLE:
        print_double(out, value->real, style->extra_float_digits);
        break;
    case DATUM_DATE:
        print_date(out, value->integer);
        break;
    case DATUM_TIME:
        print_time(out, value->integer);
        break;
    case DATUM_TIMESTAMP:
        print_timestamp(out, value->integer, NULL);
        break;
    case DATUM_TIMESTAMPTZ:
        print_timestamp(out, value->integer, &style->zone);
        break;
    case DATUM_INTERVAL:
        print_interval(out, value->interval, style->iso_intervals);
        break;
    case DATUM_TEXT:
        append_held_text(out, value->bytes, hint.oid, style);
        break;
    case DATUM_BYTES:
        buffer_append_text(out, "\\x");
        hex_append(out, value->bytes);
        break;
    case DATUM_LIST:
        if (is_vector(hint.oid) && holds_integers(value))
            append_vector(out, value);
        else
            append_array(out, value, hint, style);
        break;
    case DATUM_RECORD:
        append_record(out, value, hint, style);
        break;
    }
}

void value_append_text(Buffer *out, const Datum *value, uint32_t oid, const Conventions *style)
{
    append_value(out, value, (Hint){.oid = oid}, style);
}

void value_append_typed(Buffer *out, const Datum *value, const SqlType *type,
                        const Conventions *style)
{
    if (type->is_array && value->kind == DATUM_LIST)
        append_array(out, value, hint_of(type), style);
    else
        append_value(out, value, hint_of(type), style);
}
