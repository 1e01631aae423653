/* Texts, bytes, and values that have parts. Those become text as Postgres prints it. */
#include "codec/base64.h"
#include "row/print.h"
#include "source/kafka/debezium/values.h"

/* A few bytes of a message can stand for a very long number. */
#define ARRAY_BYTES_MAX (256 * MIB)

enum {
    HSTORE_PAIRS_ON_STACK = 128,
};

bool debezium_bytes(const Datum *datum, Buffer *room, size_t gap, Slice *out)
{
    if (datum->kind == DATUM_BYTES)
        *out = datum->text;
    if (datum->kind != DATUM_STRING)
        return datum->kind == DATUM_BYTES;
    size_t size = room->size;

    buffer_extend(room, gap);
    bool ok = base64_parse(datum->text, room);

    *out = slice_make(room->data + size + gap, room->size - size - gap);
    room->size = size;
    return ok;
}

Fit debezium_read_string(READ_PARAMETERS)
{
    if (LIKELY(datum->kind == DATUM_STRING)) {
        column_append_bytes(out, datum->text);
        return FIT_EXACT;
    }
    datum_format(datum, &out->values);
    column_end_value(out);
    return FIT_NEAREST;
}

Fit debezium_read_bytes(READ_PARAMETERS)
{
    if (datum->kind == DATUM_BYTES)
        buffer_append_slice(&out->values, datum->text);
    else if (datum->kind != DATUM_STRING || !base64_parse(datum->text, &out->values))
        return cast_refuse(out);
    return cast_end_written(out);
}

/* The lowest bit comes first, and the zeroes above the highest one may be left out. */
Fit debezium_read_bits(READ_PARAMETERS)
{
    size_t least = (size_t)MAX_OF(reading_of(field)->bit_count, 1);
    Slice bytes;

    if ((datum->kind != DATUM_STRING && datum->kind != DATUM_BYTES) ||
        datum->text.size > ARRAY_BYTES_MAX / 8 ||
        !debezium_bytes(datum, &out->values, least + 8 * datum->text.size, &bytes))
        return cast_refuse(out);
    size_t count = 8 * bytes.size;

    while (count > 0 && !(bytes.data[(count - 1) / 8] >> (count - 1) % 8 & 1))
        count--;
    for (size_t at = MAX_OF(count, least); at-- > 0;)
        buffer_append_byte(&out->values,
                           at < count && bytes.data[at / 8] >> at % 8 & 1 ? '1' : '0');
    return cast_end_written(out);
}

static uint32_t srid_of(const Datum *geometry)
{
    const Datum *srid = datum_member(geometry, "srid");

    return datum_is(srid, DATUM_INTEGER) ? (uint32_t)srid->integer : 0;
}

Fit debezium_read_point(READ_PARAMETERS)
{
    const Datum *parts[] = {datum_member(datum, "x"), datum_member(datum, "y")};
    double values[COUNT_OF(parts)];

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i] == NULL || !debezium_real(parts[i], TYPE_DOUBLE, &values[i]))
            return cast_refuse(out);
    }
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_append_byte(&out->values, i == 0 ? '(' : ',');
        print_double(&out->values, values[i], PRINT_SHORTEST);
    }
    buffer_append_byte(&out->values, ')');
    column_end_value(out);
    return srid_of(datum) == 0 ? FIT_EXACT : FIT_NEAREST;
}

static void append_upper_hex(Buffer *out, const void *data, size_t size)
{
    for (const uint8_t *at = data; size-- > 0; at++) {
        buffer_append_byte(out, (uint8_t) "0123456789ABCDEF"[*at >> 4]);
        buffer_append_byte(out, (uint8_t) "0123456789ABCDEF"[*at & 0x0F]);
    }
}

/* As PostGIS prints it, which is WKB with the SRID after the type. Only from Postgres is it there
 * already. */
Fit debezium_read_geometry(READ_PARAMETERS)
{
    const Datum *wkb = datum_member(datum, "wkb");
    uint32_t srid = srid_of(datum);
    uint32_t words[2]; /* the type and the SRID */
    Slice bytes;

    if ((!datum_is(wkb, DATUM_STRING) && !datum_is(wkb, DATUM_BYTES)) ||
        !debezium_bytes(wkb, &out->values, 2 * (wkb->text.size + sizeof words), &bytes) ||
        bytes.size < WKB_HEAD_SIZE)
        return cast_refuse(out);
    bool is_big_endian = bytes.data[0] == 0;
    uint32_t flag = is_big_endian ? __builtin_bswap32(WKB_HAS_SRID) : WKB_HAS_SRID;

    memcpy(&words[0], bytes.data + 1, sizeof words[0]);
    bool adds_srid = srid != 0 && !(words[0] & flag);

    if (adds_srid) {
        words[0] |= flag;
        words[1] = is_big_endian ? __builtin_bswap32(srid) : srid;
    }
    append_upper_hex(&out->values, bytes.data, 1);
    append_upper_hex(&out->values, words, adds_srid ? sizeof words : sizeof words[0]);
    append_upper_hex(&out->values, bytes.data + WKB_HEAD_SIZE, bytes.size - WKB_HEAD_SIZE);
    return cast_end_written(out);
}

static int compare_pairs(const void *a, const void *b)
{
    Slice left = (*(const Datum *const *)a)->name;
    Slice right = (*(const Datum *const *)b)->name;

    return left.size != right.size ? (left.size > right.size) - (left.size < right.size)
                                   : slice_compare(left, right);
}

/* Postgres keeps the pairs by the length of their keys. */
Fit debezium_read_hstore(READ_PARAMETERS)
{
    const Datum *few[HSTORE_PAIRS_ON_STACK];

    if (datum->kind != DATUM_OBJECT)
        return cast_refuse(out);
    DATUM_FOR_EACH(pair, datum)
    {
        if (pair->kind != DATUM_STRING && pair->kind != DATUM_NULL)
            return cast_refuse(out);
    }
    const Datum **pairs =
        datum->count <= COUNT_OF(few) ? few : NEW_ARRAY(const Datum *, datum->count);

    for (size_t i = 0; i < datum->count; i++)
        pairs[i] = &datum[1 + i];
    qsort(pairs, datum->count, sizeof(const Datum *), compare_pairs);
    for (size_t i = 0; i < datum->count; i++) {
        buffer_append_text(&out->values, i > 0 ? ", " : "");
        print_quoted(&out->values, pairs[i]->name);
        buffer_append_text(&out->values, "=>");
        if (pairs[i]->kind == DATUM_NULL)
            buffer_append_text(&out->values, "NULL");
        else
            print_quoted(&out->values, pairs[i]->text);
    }
    if (pairs != few)
        free(pairs);
    return cast_end_written(out);
}

Fit debezium_read_json(READ_PARAMETERS)
{
    datum_format(datum, &out->values);
    return cast_end_written(out);
}

Fit debezium_read_array(READ_PARAMETERS)
{
    const ShapeField *element = reading_of(field)->element;
    size_t start = out->elements->values.size;
    Fit fit = FIT_EXACT;

    if (datum->kind != DATUM_ARRAY)
        return cast_refuse(out);
    DATUM_FOR_EACH(item, datum)
    {
        if (item->kind == DATUM_NULL)
            column_append_absent(out->elements, VALUE_NULL);
        else if (element->read(element, item, out->elements) != FIT_EXACT)
            fit = FIT_NEAREST;
        if (UNLIKELY(out->elements->values.size - start > ARRAY_BYTES_MAX)) {
            column_truncate(out, out->count);
            return cast_refuse(out);
        }
    }
    column_end_value(out);
    return fit;
}

Fit debezium_read_or_keep(READ_PARAMETERS)
{
    const Reading *reading = reading_of(field);

    if (LIKELY(!placeholder_matches(reading->placeholder, datum)))
        return reading->read(field, datum, out);
    column_append_absent(out, VALUE_UNCHANGED);
    return FIT_EXACT;
}
