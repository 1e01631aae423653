#include "lake/iceberg/metadata/partition_avro.h"

#include "base/text.h"
#include "codec/avro/writer.h"
#include "lake/iceberg/files/file_schema.h"
#include "lake/iceberg/metadata/avro_fields.h"

enum {
    UUID_BYTES = 16,
    SUMMARY_BOUND_BYTES_MAX = 1024, /* each later list repeats the bounds, and they cannot be cut */
};

#define SCHEMA_LOGICAL(type, logical, rest) \
    "{\"type\":" type ",\"logicalType\":\"" logical "\"" rest "}"

static size_t decimal_bytes(Type type)
{
    uint8_t bytes[sizeof(Int128)];
    Int128 limit = 1;

    for (unsigned i = 0; i < type.precision; i++)
        limit *= 10;
    return scalar_decimal_bytes(limit - 1, bytes).size;
}

static void append_type(const Field *field, Buffer *out)
{
    static const char *const plain[] = {
        [TYPE_BOOLEAN] = SCHEMA_BOOLEAN,
        [TYPE_INT] = SCHEMA_INT,
        [TYPE_LONG] = SCHEMA_LONG,
        [TYPE_FLOAT] = "\"float\"",
        [TYPE_DOUBLE] = "\"double\"",
        [TYPE_DATE] = SCHEMA_LOGICAL(SCHEMA_INT, "date", ""),
        [TYPE_TIME] = SCHEMA_LOGICAL(SCHEMA_LONG, "time-micros", ""),
        [TYPE_TIMESTAMP] =
            SCHEMA_LOGICAL(SCHEMA_LONG, "timestamp-micros", ",\"adjust-to-utc\":false"),
        [TYPE_TIMESTAMPTZ] =
            SCHEMA_LOGICAL(SCHEMA_LONG, "timestamp-micros", ",\"adjust-to-utc\":true"),
        [TYPE_STRING] = SCHEMA_STRING,
        [TYPE_BINARY] = SCHEMA_BYTES,
    };
    Type type = field->type;

    if (type.kind == TYPE_UUID)
        buffer_printf(out, SCHEMA_LOGICAL("\"fixed\"", "uuid", ",\"name\":\"f%d\",\"size\":%d"),
                      field->id, UUID_BYTES);
    else if (type.kind == TYPE_DECIMAL)
        buffer_printf(
            out,
            SCHEMA_LOGICAL("\"fixed\"", "decimal",
                           ",\"name\":\"f%d\",\"size\":%zu,\"precision\":%d,\"scale\":%d"),
            field->id, decimal_bytes(type), type.precision, type.scale);
    else
        buffer_append_text(out, plain[type.kind]);
}

void partition_avro_schema(const PartitionSpec *spec, Buffer *out)
{
    Arena arena = {0};
    Schema stored = spec->fields.count > 0 ? file_schema_of(&spec->fields, &arena) : spec->fields;

    for (size_t i = 0; i < stored.count; i++) {
        const Field *field = &spec->fields.fields[i];

        buffer_printf(out, "%s{\"name\":\"%s\",\"type\":[\"null\",", i > 0 ? "," : "",
                      stored.fields[i].name);
        append_type(field, out);
        buffer_printf(out, "],\"default\":null,\"field-id\":%d", field->id);
        if (!text_equal(stored.fields[i].name, field->name)) {
            buffer_append_text(out, ",\"iceberg-field-name\":");
            text_append_json(out, slice_of_text(field->name));
        }
        buffer_append_byte(out, '}');
    }
    arena_free(&arena);
}

static void encode_value(Type type, Scalar value, Buffer *out)
{
    switch (type.kind) {
    case TYPE_BOOLEAN:
        buffer_append_byte(out, value.number != 0);
        break;
    case TYPE_FLOAT:
        buffer_append(out, &(float){(float)value.real}, sizeof(float));
        break;
    case TYPE_DOUBLE:
        buffer_append(out, &value.real, sizeof value.real);
        break;
    case TYPE_DECIMAL:
        for (size_t i = decimal_bytes(type); i-- > 0;)
            buffer_append_byte(out, (uint8_t)(value.number >> (8 * i)));
        break;
    case TYPE_UUID:
        CHECK(value.bytes.size == UUID_BYTES);
        buffer_append_slice(out, value.bytes);
        break;
    case TYPE_STRING:
    case TYPE_BINARY:
        avro_append_bytes(out, value.bytes);
        break;
    default:
        avro_append_long(out, (int64_t)value.number);
    }
}

void partition_avro_encode(const PartitionSpec *spec, const Scalar *values, Buffer *out)
{
    for (size_t i = 0; i < spec->fields.count; i++)
        if (avro_append_optional(out, !values[i].is_null))
            encode_value(spec->fields.fields[i].type, values[i], out);
}

static bool decode_real(Type type, Slice bytes, Scalar *out)
{
    float narrow;

    if (bytes.size == sizeof narrow)
        out->real = *(float *)memcpy(&narrow, bytes.data, sizeof narrow);
    else if (bytes.size == sizeof out->real && type.kind == TYPE_DOUBLE)
        memcpy(&out->real, bytes.data, sizeof out->real);
    else
        return false;
    return true;
}

static bool decode_decimal(Type type, Slice bytes, Scalar *out)
{
    uint8_t least[sizeof(Int128)];

    if (bytes.size == 0 || bytes.size > sizeof(Int128))
        return false;
    Uint128 bits = bytes.data[0] & 0x80 ? ~(Uint128)0 : 0;

    for (size_t i = 0; i < bytes.size; i++)
        bits = bits << 8 | bytes.data[i];
    out->number = (Int128)bits;
    return scalar_decimal_bytes(out->number, least).size <= decimal_bytes(type);
}

static bool decode_value(Type type, const AvroValue *value, Scalar *out)
{
    bool has_bytes = avro_is(value, AVRO_BYTES) || avro_is(value, AVRO_FIXED);

    switch (type.kind) {
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return avro_is(value, AVRO_FIXED) && decode_real(type, value->bytes, out);
    case TYPE_DECIMAL:
        return has_bytes && decode_decimal(type, value->bytes, out);
    case TYPE_UUID:
    case TYPE_STRING:
    case TYPE_BINARY:
        if (has_bytes)
            out->bytes = value->bytes;
        return has_bytes && (type.kind != TYPE_UUID || out->bytes.size == UUID_BYTES);
    default:
        if (!avro_is(value, type.kind == TYPE_BOOLEAN ? AVRO_BOOLEAN : AVRO_LONG))
            return false;
        out->number = value->number;
        return type_width(type) != sizeof(int32_t) || value->number == (int32_t)value->number;
    }
}

static const AvroValue *find_value(const AvroValue *record, int32_t id)
{
    for (size_t i = 0; avro_is(record, AVRO_RECORD) && i < record->count; i++)
        if (record->type->members[i].field_id == id)
            return &record->items[i];
    return NULL;
}

bool partition_avro_decode(const PartitionSpec *spec, const AvroValue *record, Buffer *out)
{
    buffer_append_slice(out, spec->head);
    for (size_t i = 0; i < spec->fields.count; i++) {
        const Field *field = &spec->fields.fields[i];
        const AvroValue *value = find_value(record, field->id);
        Scalar scalar = {.is_null = avro_is(value, AVRO_NULL)};

        if (!scalar.is_null && !decode_value(field->type, value, &scalar))
            return false;
        partition_add(out, scalar);
    }
    return true;
}

static void widen(Buffer *end, Scalar value, int direction)
{
    if (end->size > 0 &&
        partition_compare_values(value, partition_value(buffer_slice(end))) * direction <= 0)
        return;
    end->size = 0;
    partition_add(end, value);
}

void partition_ranges_add(PartitionRanges *ranges, const PartitionSpec *spec, const Scalar *values)
{
    for (size_t i = 0; i < spec->fields.count; i++) {
        ValueRange *range = &ranges->ranges[i];

        range->has_null |= values[i].is_null;
        if (values[i].is_null)
            continue;
        widen(&range->least, values[i], -1);
        widen(&range->greatest, values[i], 1);
    }
}

static void append_bound(Type type, const Buffer *end, Buffer *out)
{
    if (!avro_append_optional(out, end->size > 0))
        return;
    Scalar value = partition_value(buffer_slice(end));
    uint8_t decimal[sizeof(Int128)];

    if (type.kind == TYPE_DECIMAL)
        avro_append_bytes(out, scalar_decimal_bytes(value.number, decimal));
    else if (type_width(type) > 0)
        avro_append_bytes(out, slice_make(&value.number, type_width(type)));
    else
        avro_append_bytes(out, value.bytes);
}

/* Readers disagree on the order of uuids and of floating point numbers: see bounds.c. */
static bool can_summarise(Type type, const ValueRange *range)
{
    return type.kind != TYPE_UUID && type.kind != TYPE_FLOAT && type.kind != TYPE_DOUBLE &&
           MAX_OF(range->least.size, range->greatest.size) <= SUMMARY_BOUND_BYTES_MAX;
}

Slice partition_ranges_finish(PartitionRanges *ranges, const PartitionSpec *spec, Arena *arena)
{
    Buffer out = {0};
    bool is_known = true;

    if (spec->fields.count > 0)
        avro_append_long(&out, (int64_t)spec->fields.count);
    for (size_t i = 0; i < spec->fields.count; i++) {
        ValueRange *range = &ranges->ranges[i];
        Type type = spec->fields.fields[i].type;

        is_known &= can_summarise(type, range);
        buffer_append_byte(&out, range->has_null);
        avro_append_optional(&out, true);
        buffer_append_byte(&out, false); /* contains_nan */
        append_bound(type, &range->least, &out);
        append_bound(type, &range->greatest, &out);
        buffer_free(&range->least);
        buffer_free(&range->greatest);
        *range = (ValueRange){0};
    }
    avro_append_long(&out, 0);
    Slice summary = is_known ? arena_slice(arena, buffer_slice(&out)) : (Slice){0};

    buffer_free(&out);
    return summary;
}
