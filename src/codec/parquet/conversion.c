#include "codec/parquet/conversion.h"

#define JULIAN_DAY_OF_1970 INT64_C(2440588)
#define MICROS_PER_DAY INT64_C(86400000000)

enum {
    INT96_SIZE = 12,
    UUID_SIZE = 16,
};

static size_t stored_width(const StoredType *stored)
{
    switch (stored->physical) {
    case PHYSICAL_BOOLEAN:
        return 1;
    case PHYSICAL_INT32:
    case PHYSICAL_FLOAT:
        return sizeof(int32_t);
    case PHYSICAL_INT64:
    case PHYSICAL_DOUBLE:
        return sizeof(int64_t);
    case PHYSICAL_INT96:
        return INT96_SIZE;
    case PHYSICAL_FIXED:
        return (size_t)stored->length;
    default:
        return 0;
    }
}

static bool is_integer(const StoredType *stored)
{
    return stored->physical == PHYSICAL_INT32 || stored->physical == PHYSICAL_INT64;
}

static bool choose_integer(const StoredType *stored, Conversion *out)
{
    if (!is_integer(stored) || out->from_width > out->to_width ||
        (stored->logical != LOGICAL_NONE && stored->logical != LOGICAL_INTEGER))
        return false;
    if (stored->is_unsigned)
        out->kind = CONVERT_UNSIGNED;
    else if (out->from_width < out->to_width)
        out->kind = CONVERT_SIGNED;
    return true;
}

static bool choose_decimal(const StoredType *stored, Type type, Conversion *out)
{
    if (stored->logical != LOGICAL_DECIMAL || stored->scale != type.scale ||
        stored->precision > type.precision)
        return false;
    if (is_integer(stored)) {
        out->kind = out->from_width == out->to_width ? CONVERT_NOTHING : CONVERT_SIGNED;
        return true;
    }
    out->kind = CONVERT_BIG_ENDIAN;
    if (stored->physical == PHYSICAL_FIXED)
        return stored->length > 0 && stored->length <= STORED_WIDTH_MAX;
    return stored->physical == PHYSICAL_BYTE_ARRAY;
}

static bool choose_unit(const StoredType *stored, LogicalType logical, Conversion *out)
{
    if (stored->logical != logical || !is_integer(stored))
        return false;
    if (stored->unit == UNIT_MILLIS) {
        out->kind = CONVERT_MILLIS;
        return true;
    }
    out->kind = stored->unit == UNIT_NANOS ? CONVERT_NANOS : CONVERT_NOTHING;
    return stored->physical == PHYSICAL_INT64 &&
           (stored->unit == UNIT_MICROS || stored->unit == UNIT_NANOS);
}

bool conversion_choose(const StoredType *stored, Type type, Conversion *out)
{
    PhysicalType physical = stored->physical;

    *out = (Conversion){CONVERT_NOTHING, stored_width(stored), type_width(type)};
    switch (type.kind) {
    case TYPE_BOOLEAN:
        return physical == PHYSICAL_BOOLEAN;
    case TYPE_INT:
    case TYPE_LONG:
        return choose_integer(stored, out);
    case TYPE_FLOAT:
        return physical == PHYSICAL_FLOAT;
    case TYPE_DOUBLE:
        out->kind = physical == PHYSICAL_FLOAT ? CONVERT_FLOAT : CONVERT_NOTHING;
        return physical == PHYSICAL_FLOAT || physical == PHYSICAL_DOUBLE;
    case TYPE_DECIMAL:
        return choose_decimal(stored, type, out);
    case TYPE_DATE:
        return physical == PHYSICAL_INT32 && stored->logical == LOGICAL_DATE;
    case TYPE_TIME:
        return choose_unit(stored, LOGICAL_TIME, out);
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        /* The table says whether there is a zone: INT96 and converted types cannot. */
        out->kind = CONVERT_INT96;
        return physical == PHYSICAL_INT96 || choose_unit(stored, LOGICAL_TIMESTAMP, out);
    case TYPE_UUID:
        return physical == PHYSICAL_FIXED && stored->length == UUID_SIZE &&
               stored->logical != LOGICAL_DECIMAL;
    case TYPE_STRING:
    case TYPE_BINARY:
        return physical == PHYSICAL_BYTE_ARRAY && stored->logical != LOGICAL_DECIMAL;
    case TYPE_STRUCT:
    case TYPE_LIST:
        break;
    }
    UNREACHABLE();
}

static int64_t load_signed(const uint8_t *from, size_t width)
{
    int32_t narrow;
    int64_t wide;

    if (width == sizeof narrow) {
        memcpy(&narrow, from, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, from, sizeof wide);
    return wide;
}

static bool store(Int128 value, uint8_t *to, size_t width)
{
    if (width == sizeof(int32_t)) {
        memcpy(to, &value, sizeof(int32_t));
        return value >= INT32_MIN && value <= INT32_MAX;
    }
    if (width == sizeof(int64_t)) {
        memcpy(to, &value, sizeof(int64_t));
        return value >= INT64_MIN && value <= INT64_MAX;
    }
    memcpy(to, &value, sizeof value);
    return true;
}

bool conversion_from_big_endian(Slice bytes, uint8_t *to, size_t to_width)
{
    if (bytes.size == 0)
        return false;
    Int128 value = bytes.data[0] < 0x80 ? 0 : -1;

    for (size_t i = 0; i < bytes.size; i++) {
        if (value >> 119 != 0 && value >> 119 != -1)
            return false;
        value = value * 256 + bytes.data[i];
    }
    return store(value, to, to_width);
}

static int64_t floor_to_micros(int64_t nanos)
{
    return nanos / 1000 - (nanos % 1000 < 0);
}

static Int128 int96_micros(const uint8_t *from)
{
    int64_t nanos = load_signed(from, sizeof nanos);
    Int128 days = load_signed(from + sizeof nanos, sizeof(int32_t)) - JULIAN_DAY_OF_1970;

    return days * MICROS_PER_DAY + floor_to_micros(nanos);
}

static bool widen_float(const uint8_t *from, uint8_t *to)
{
    float narrow;

    memcpy(&narrow, from, sizeof narrow);
    double wide = narrow;

    memcpy(to, &wide, sizeof wide);
    return true;
}

static bool convert(const Conversion *conversion, const uint8_t *from, uint8_t *to)
{
    size_t from_width = conversion->from_width;
    size_t to_width = conversion->to_width;
    uint64_t magnitude = 0;

    switch (conversion->kind) {
    case CONVERT_SIGNED:
        return store(load_signed(from, from_width), to, to_width);
    case CONVERT_UNSIGNED:
        memcpy(&magnitude, from, from_width);
        return store(magnitude, to, to_width);
    case CONVERT_BIG_ENDIAN:
        return conversion_from_big_endian(slice_make(from, from_width), to, to_width);
    case CONVERT_FLOAT:
        return widen_float(from, to);
    case CONVERT_MILLIS:
        return store((Int128)load_signed(from, from_width) * 1000, to, to_width);
    case CONVERT_NANOS:
        return store(floor_to_micros(load_signed(from, from_width)), to, to_width);
    case CONVERT_INT96:
        return store(int96_micros(from), to, to_width);
    default:
        UNREACHABLE();
    }
}

bool conversion_apply(const Conversion *conversion, const uint8_t *from, uint8_t *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!convert(conversion, from + i * conversion->from_width, to + i * conversion->to_width))
            return false;
    }
    return true;
}
