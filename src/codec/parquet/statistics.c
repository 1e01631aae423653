#include "codec/parquet/statistics.h"

#include "codec/parquet/format.h"
#include "codec/prefix.h"

#define FLOAT_INFINITY_BITS INT64_C(0x7F800000)
#define DOUBLE_INFINITY_BITS INT64_C(0x7FF0000000000000)

/* A string with its first eight bytes as a number, which settles most comparisons. */
typedef struct {
    uint64_t prefix;
    Slice bytes;
} KeyedString;

SPECIALISED int64_t load_integer(const uint8_t *bytes, size_t width)
{
    int32_t narrow;
    int64_t wide;

    if (width == 1)
        return *bytes;
    if (width == sizeof narrow) {
        memcpy(&narrow, bytes, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, bytes, sizeof wide);
    return wide;
}

SPECIALISED int64_t magnitude_mask(size_t width)
{
    return width == sizeof(float) ? INT32_MAX : INT64_MAX;
}

/* Maps a float's bits to an integer of the same order, and back. */
SPECIALISED int64_t floating_rank(int64_t bits, size_t width)
{
    return bits < 0 ? bits ^ magnitude_mask(width) : bits;
}

/* A signed number that orders as a decimal or a uuid does. */
SPECIALISED Int128 wide_rank(const uint8_t *bytes, bool is_uuid)
{
    uint64_t halves[2];

    memcpy(halves, bytes, sizeof halves);
    if (!is_uuid)
        return (Int128)((Uint128)halves[1] << 64 | halves[0]);
    uint64_t high = __builtin_bswap64(halves[0]) ^ UINT64_C(1) << 63;

    return (Int128)((Uint128)high << 64 | __builtin_bswap64(halves[1]));
}

static Int128 bound_rank(Type type, const Bound *bound)
{
    if (bound->size == sizeof(Int128))
        return wide_rank(bound->bytes, type.kind == TYPE_UUID);
    int64_t bits = load_integer(bound->bytes, bound->size);

    return type_kind_is_real(type.kind) ? floating_rank(bits, bound->size) : bits;
}

int bound_compare(Type type, const Bound *a, const Bound *b)
{
    if (type_width(type) == 0)
        return slice_compare(bound_slice(a), bound_slice(b));
    Int128 first = bound_rank(type, a);
    Int128 second = bound_rank(type, b);

    return (first > second) - (first < second);
}

Bound bound_plain(Type type, const Bound *bound)
{
    Bound plain = *bound;

    if (type_width(type) > 0)
        plain.size = (uint8_t)parquet_make_plain(type, plain.bytes, 1);
    return plain;
}

/* Cutting keeps the order, so the least of the cut values is the cut of the least value. */
static Bound bound_of(Slice value)
{
    Bound bound = {.size = (uint8_t)MIN_OF(value.size, sizeof bound.bytes)};

    if (bound.size > 0)
        memcpy(bound.bytes, value.data, bound.size);
    return bound;
}

static void widen(Statistics *statistics, Type type, Slice low, Slice high)
{
    Bound least = bound_of(low);
    Bound greatest = bound_of(high);

    if (!statistics->has_bounds || bound_compare(type, &least, &statistics->least) < 0)
        statistics->least = least;
    if (!statistics->has_bounds || bound_compare(type, &greatest, &statistics->greatest) > 0)
        statistics->greatest = greatest;
    statistics->has_bounds = true;
}

SPECIALISED void add_integers(Statistics *statistics, Type type, const uint8_t *values,
                              size_t count, size_t width)
{
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;

    for (size_t i = 0; i < count; i++) {
        int64_t value = load_integer(values + i * width, width);

        least = MIN_OF(least, value);
        greatest = MAX_OF(greatest, value);
    }
    widen(statistics, type, slice_make(&least, width), slice_make(&greatest, width));
}

SPECIALISED void add_floats(Statistics *statistics, Type type, const uint8_t *values, size_t count,
                            size_t width)
{
    int64_t infinity = width == sizeof(float) ? FLOAT_INFINITY_BITS : DOUBLE_INFINITY_BITS;
    int64_t least = INT64_MAX;
    int64_t greatest = INT64_MIN;
    size_t nan_count = 0;

    for (size_t i = 0; i < count; i++) {
        int64_t bits = load_integer(values + i * width, width);
        int64_t rank = floating_rank(bits, width);

        if (UNLIKELY((bits & magnitude_mask(width)) > infinity)) {
            nan_count++;
            continue;
        }
        least = MIN_OF(least, rank);
        greatest = MAX_OF(greatest, rank);
    }
    statistics->nan_count += nan_count;
    least = floating_rank(least, width);
    greatest = floating_rank(greatest, width);
    if (nan_count < count)
        widen(statistics, type, slice_make(&least, width), slice_make(&greatest, width));
}

static void add_wide(Statistics *statistics, Type type, const uint8_t *values, size_t count)
{
    bool is_uuid = type.kind == TYPE_UUID;
    const uint8_t *least = values;
    const uint8_t *greatest = values;
    Int128 least_rank = wide_rank(values, is_uuid);
    Int128 greatest_rank = least_rank;

    for (size_t i = 1; i < count; i++) {
        const uint8_t *value = values + i * sizeof(Int128);
        Int128 rank = wide_rank(value, is_uuid);

        if (rank < least_rank) {
            least = value;
            least_rank = rank;
        } else if (rank > greatest_rank) {
            greatest = value;
            greatest_rank = rank;
        }
    }
    widen(statistics, type, slice_make(least, sizeof(Int128)),
          slice_make(greatest, sizeof(Int128)));
}

static inline KeyedString keyed_string(const uint8_t *plain)
{
    uint32_t size;
    uint64_t word;

    memcpy(&size, plain, sizeof size);
    memcpy(&word, plain + sizeof size, sizeof word);
    if (size < sizeof word)
        word &= (UINT64_C(1) << size * 8) - 1;
    return (KeyedString){__builtin_bswap64(word), slice_make(plain + sizeof size, size)};
}

static inline bool is_before(KeyedString a, KeyedString b)
{
    if (a.prefix != b.prefix)
        return a.prefix < b.prefix;
    if (MIN_OF(a.bytes.size, b.bytes.size) <= sizeof a.prefix)
        return a.bytes.size < b.bytes.size;
    return slice_compare(a.bytes, b.bytes) < 0;
}

static void add_strings(Statistics *statistics, Type type, const uint8_t *values, size_t count)
{
    KeyedString value = keyed_string(values);
    KeyedString least = value;
    KeyedString greatest = value;

    for (size_t i = 1; i < count; i++) {
        value = keyed_string(value.bytes.data + value.bytes.size);
        if (is_before(value, least))
            least = value;
        else if (is_before(greatest, value))
            greatest = value;
    }
    widen(statistics, type, least.bytes, greatest.bytes);
}

void statistics_add_values(Statistics *statistics, Type type, const uint8_t *values, size_t count)
{
    size_t width = type_width(type);

    if (count == 0)
        return;
    if (type.kind == TYPE_FLOAT)
        add_floats(statistics, type, values, count, sizeof(float));
    else if (type.kind == TYPE_DOUBLE)
        add_floats(statistics, type, values, count, sizeof(double));
    else if (width == 1)
        add_integers(statistics, type, values, count, 1);
    else if (width == sizeof(int32_t))
        add_integers(statistics, type, values, count, sizeof(int32_t));
    else if (width == sizeof(int64_t))
        add_integers(statistics, type, values, count, sizeof(int64_t));
    else if (width == sizeof(Int128))
        add_wide(statistics, type, values, count);
    else
        add_strings(statistics, type, values, count);
}

void statistics_add_string(Statistics *statistics, Slice value)
{
    widen(statistics, (Type){.kind = TYPE_BINARY}, value, value);
}

void statistics_merge(Statistics *statistics, Type type, const Statistics *more)
{
    statistics->null_count += more->null_count;
    statistics->nan_count += more->nan_count;
    if (more->has_bounds)
        widen(statistics, type, bound_slice(&more->least), bound_slice(&more->greatest));
}

/* Returns whether anything was cut. */
static bool cut(Bound *bound, Type type)
{
    if (bound->size <= STATISTICS_STORED_MAX)
        return false;
    if (type.kind == TYPE_STRING)
        bound->size =
            (uint8_t)prefix_within_bytes(bound->bytes, bound->size, STATISTICS_STORED_MAX);
    else
        bound->size = STATISTICS_STORED_MAX;
    return true;
}

static void set_sign_of_zero(Bound *bound, bool is_negative)
{
    if ((load_integer(bound->bytes, bound->size) & magnitude_mask(bound->size)) == 0)
        bound->bytes[bound->size - 1] = is_negative ? 0x80 : 0x00;
}

bool statistics_stored_bounds(const Statistics *statistics, Type type, Bound *least,
                              Bound *greatest)
{
    /* SQL engines rank NaN above all numbers, so bounds that leave it out can hide its rows. */
    if (!statistics->has_bounds || statistics->nan_count > 0)
        return false;
    *least = statistics->least;
    *greatest = statistics->greatest;
    if (type_kind_is_real(type.kind)) {
        set_sign_of_zero(least, true);
        set_sign_of_zero(greatest, false);
    }
    cut(least, type);
    if (!cut(greatest, type))
        return true;
    greatest->size =
        (uint8_t)prefix_raise(greatest->bytes, greatest->size, type.kind == TYPE_STRING);
    return greatest->size > 0;
}
