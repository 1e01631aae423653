#include "lake/iceberg/metadata/bounds.h"

#include "codec/prefix.h"

_Static_assert((size_t)PARQUET_SUMMARY_BOUND_MAX > (size_t)BOUND_BYTES_MAX,
               "a value that the summary has cut must be cut here too");

static Bound bound_of(Slice bytes)
{
    Bound bound = {.is_known = true, .size = bytes.size};

    CHECK(bytes.size <= sizeof bound.bytes);
    if (bytes.size > 0)
        memcpy(bound.bytes, bytes.data, bytes.size);
    return bound;
}

/* Big-endian two's complement in the fewest bytes, from little-endian. */
static Bound decimal_bound(Slice value)
{
    Bound bound = {.is_known = true, .size = value.size};

    while (bound.size > 1 &&
           value.data[bound.size - 1] == (value.data[bound.size - 2] & 0x80 ? 0xFF : 0x00))
        bound.size--;
    for (size_t i = 0; i < bound.size; i++)
        bound.bytes[i] = value.data[bound.size - 1 - i];
    return bound;
}

/* Iceberg ranks -0 below +0, but in SQL they are equal. So bounds that hold one hold both. */
static Bound float_bound(Slice value, uint8_t sign_of_zero)
{
    Bound bound = bound_of(value);
    uint8_t *top = &bound.bytes[bound.size - 1];
    bool is_zero = (*top & 0x7F) == 0;

    for (size_t i = 0; i + 1 < bound.size; i++)
        is_zero &= bound.bytes[i] == 0;
    if (is_zero)
        *top = sign_of_zero;
    return bound;
}

static Bound cut_lower(Slice value, bool is_text)
{
    size_t size = is_text ? prefix_within_characters(value.data, value.size, BOUND_UNITS_MAX)
                          : MIN_OF(value.size, BOUND_UNITS_MAX);

    return bound_of(slice_make(value.data, size));
}

static Bound cut_upper(Slice value, bool is_text)
{
    Bound bound = cut_lower(value, is_text);

    if (bound.size < value.size) {
        bound.size = prefix_raise(bound.bytes, bound.size, is_text);
        bound.is_known = bound.size > 0;
    }
    return bound;
}

static Bounds encode(TypeKind kind, Slice least, Slice greatest)
{
    switch (kind) {
    case TYPE_BOOLEAN:
    case TYPE_INT:
    case TYPE_LONG:
    case TYPE_DATE:
    case TYPE_TIME:
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return (Bounds){bound_of(least), bound_of(greatest)};
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return (Bounds){float_bound(least, 0x80), float_bound(greatest, 0x00)};
    case TYPE_DECIMAL:
        return (Bounds){decimal_bound(least), decimal_bound(greatest)};
    case TYPE_STRING:
        return (Bounds){cut_lower(least, true), cut_upper(greatest, true)};
    case TYPE_BINARY:
        return (Bounds){cut_lower(least, false), cut_upper(greatest, false)};
    case TYPE_UUID:
        return (Bounds){0}; /* Java orders them as signed halves, and the others as bytes */
    case TYPE_STRUCT:
    case TYPE_LIST:
        break;
    }
    UNREACHABLE();
}

/* The bounds of a decimal are the same at any precision. */
static Bound promote(Bound bound, TypeKind from)
{
    union {
        int32_t integer;
        float real;
    } narrow;

    memcpy(&narrow, bound.bytes, sizeof narrow);
    if (from == TYPE_INT)
        return bound_of(slice_make(&(int64_t){narrow.integer}, sizeof(int64_t)));
    return bound_of(slice_make(&(double){narrow.real}, sizeof(double)));
}

Bounds bounds_promote(Bounds bounds, Type from, Type to)
{
    CHECK(type_promotes(from, to));
    if (!bounds.lower.is_known || from.kind == to.kind)
        return bounds;
    return (Bounds){promote(bounds.lower, from.kind), promote(bounds.upper, from.kind)};
}

Bounds bounds_of_column(Type type, const ParquetColumnSummary *column)
{
    /* In SQL a NaN is above every number, so `x > 5` wants a file whose numbers end at 3. */
    if (!type_is_primitive(type) || !column->has_bounds || column->nan_count > 0)
        return (Bounds){0};
    CHECK(type_width(type) == 0 ||
          (column->least.size == type_width(type) && column->greatest.size == type_width(type)));
    Bounds bounds = encode(type.kind, column->least, column->greatest);

    return bounds.upper.is_known ? bounds : (Bounds){0};
}
