#include "source/kafka/canal/field.h"

#include "base/scan.h"
#include "source/mysql_value.h"

static Fit read_plain(const ShapeField *field, const Datum *datum, Column *out)
{
    (void)field;
    return datum->kind == DATUM_STRING ? cast_append_text(out, datum->text) : cast_refuse(out);
}

static Fit read_timestamp(const ShapeField *field, const Datum *datum, Column *out)
{
    if (datum->kind != DATUM_STRING)
        return cast_refuse(out);
    return mysql_append_timestamp(out, datum->text, field->detail);
}

/* Each byte is the code point of that number. */
static Fit read_bytes(const ShapeField *field, const Datum *datum, Column *out)
{
    (void)field;
    if (datum->kind == DATUM_BYTES) {
        column_append_bytes(out, datum->text);
        return FIT_EXACT;
    }
    if (datum->kind != DATUM_STRING)
        return cast_refuse(out);
    Slice text = datum->text;
    uint8_t *bytes = buffer_reserve(&out->values, text.size);
    size_t size = 0;

    while (text.size > 0) {
        uint8_t first = scan_next(&text);

        if (first > 0xC3)
            return cast_refuse(out);
        bytes[size++] = (uint8_t)(first < 0x80 ? first : first << 6 | (scan_next(&text) & 0x3F));
    }
    out->values.size += size;
    column_end_value(out);
    return FIT_EXACT;
}

static bool parse_number(const Datum *datum, uint64_t *out)
{
    Slice text = datum_text(datum);

    return scan_unsigned(&text, UINT64_MAX, out) && text.size == 0;
}

static Fit read_bits(const ShapeField *field, const Datum *datum, Column *out)
{
    uint64_t bits;

    return parse_number(datum, &bits) ? mysql_append_bits(out, field->shown.modifier, bits)
                                      : cast_refuse(out);
}

static Fit read_labelled(const ShapeField *field, const Datum *datum, Column *out,
                         Fit (*append)(Column *, TextList, uint64_t))
{
    uint64_t number;

    if (field->shown.labels.count == 0)
        return read_plain(field, datum, out);
    return parse_number(datum, &number) ? append(out, field->shown.labels, number)
                                        : cast_refuse(out);
}

static Fit read_enum(const ShapeField *field, const Datum *datum, Column *out)
{
    return read_labelled(field, datum, out, mysql_append_enum);
}

static Fit read_set(const ShapeField *field, const Datum *datum, Column *out)
{
    return read_labelled(field, datum, out, mysql_append_set);
}

static ValueReader *reader_of(MysqlKind kind)
{
    if (kind == MYSQL_BINARY || kind == MYSQL_BLOB)
        return read_bytes;
    if (kind == MYSQL_ENUM || kind == MYSQL_SET)
        return kind == MYSQL_ENUM ? read_enum : read_set;
    if (kind == MYSQL_BIT)
        return read_bits;
    return kind == MYSQL_TIMESTAMP ? read_timestamp : read_plain;
}

ShapeField canal_field(const char *name, const MysqlType *type, const Zone *zone)
{
    ShapeField field = {
        .name = name,
        .type = mysql_type_in_lake(type),
        .shown = mysql_type_shown(type),
        .is_vague = mysql_type_is_vague(type),
        .read = reader_of(type->kind),
        .detail = zone,
    };

    field.shown.name = name;
    return field;
}
