#include "lake/iceberg/reading/pruning.h"

#include <math.h>
#include <time.h>

#include "base/reader.h"
#include "base/text.h"
#include "lake/iceberg/metadata/json_text.h"

#define HOUR_US INT64_C(3600000000)
#define DAY_US (24 * HOUR_US)

enum {
    DAY_SECONDS = 86400,
    MONTHS_MAX = 12 * 300000, /* past any timestamp */
};

/* Holds all values of a column but NULL and NaN. */
typedef struct {
    bool has_lower;
    bool has_upper;
    TestValue lower;
    TestValue upper;
    bool may_have_nan;
} Range;

static bool is_real(TypeKind kind)
{
    return kind == TYPE_FLOAT || kind == TYPE_DOUBLE;
}

static bool is_bytes(TypeKind kind)
{
    return kind == TYPE_STRING || kind == TYPE_BINARY;
}

/* A bound keeps the width that its column had before it was widened. */
static bool decode_real(Slice bytes, double *out)
{
    Reader reader = reader_over(bytes);
    float narrow;

    if (bytes.size == sizeof narrow) {
        reader_copy(&reader, &narrow, sizeof narrow);
        *out = narrow;
    } else {
        reader_copy(&reader, out, sizeof *out);
    }
    return !reader.failed && reader.left == 0 && !isnan(*out);
}

static bool decode_decimal(Slice bytes, Int128 *out)
{
    if (bytes.size == 0 || bytes.size > sizeof *out)
        return false;
    Uint128 bits = bytes.data[0] & 0x80 ? ~(Uint128)0 : 0;

    for (size_t i = 0; i < bytes.size; i++)
        bits = bits << 8 | bytes.data[i];
    *out = (Int128)bits;
    return true;
}

static bool decode_integer(TypeKind kind, Slice bytes, Int128 *out)
{
    Reader reader = reader_over(bytes);
    bool may_be_narrow = kind == TYPE_INT || kind == TYPE_LONG || kind == TYPE_DATE;

    if (kind == TYPE_BOOLEAN)
        *out = reader_u8(&reader) != 0;
    else if (may_be_narrow && bytes.size == sizeof(int32_t))
        *out = (int32_t)reader_u32_le(&reader);
    else
        *out = (int64_t)reader_u64_le(&reader);
    return !reader.failed && reader.left == 0;
}

static bool decode(TypeKind kind, Slice bytes, TestValue *out)
{
    out->bytes = bytes;
    if (bytes.data == NULL)
        return false;
    if (is_real(kind))
        return decode_real(bytes, &out->real);
    if (kind == TYPE_DECIMAL)
        return decode_decimal(bytes, &out->number);
    return is_bytes(kind) || decode_integer(kind, bytes, &out->number);
}

static int compare(TypeKind kind, const TestValue *a, const TestValue *b)
{
    if (is_bytes(kind))
        return slice_compare(a->bytes, b->bytes);
    if (is_real(kind))
        return (a->real > b->real) - (a->real < b->real);
    return (a->number > b->number) - (a->number < b->number);
}

static Range range_of(TypeKind kind, const ColumnFacts *facts)
{
    Range range = {.may_have_nan = is_real(kind) && facts->nan_count != 0};

    range.has_lower = decode(kind, facts->lower, &range.lower);
    range.has_upper = decode(kind, facts->upper, &range.upper);

    /* Early writers let a NaN into the bounds, which then both mean nothing. */
    if (is_real(kind) && !(range.has_lower && range.has_upper))
        range.has_lower = range.has_upper = false;
    return range;
}

static bool may_pass(const Range *range, const ColumnTest *test)
{
    TypeKind kind = test->column->type.kind;

    if (test->kind == TEST_AT_LEAST && range->may_have_nan)
        return true;
    for (size_t i = 0; i < test->value_count; i++) {
        const TestValue *value = &test->values[i];
        bool is_below = range->has_lower && compare(kind, value, &range->lower) < 0;
        bool is_above = range->has_upper && compare(kind, value, &range->upper) > 0;

        if ((!is_below || test->kind == TEST_AT_LEAST) && (!is_above || test->kind == TEST_AT_MOST))
            return true;
    }
    return false;
}

bool pruning_keeps_file(const FileEntry *entry, ColumnTests tests)
{
    for (size_t i = 0; i < tests.count; i++) {
        const ColumnTest *test = &tests.items[i];
        const ColumnFacts *facts = file_entry_facts(entry, test->column->id);

        if (facts == NULL)
            continue;
        Range range = range_of(test->column->type.kind, facts);

        if ((facts->null_count >= 0 && facts->null_count == facts->value_count) ||
            !may_pass(&range, test))
            return false;
    }
    return true;
}

static bool find_month_start(Int128 months, Int128 *out_us)
{
    if (months < -MONTHS_MAX || months > MONTHS_MAX)
        return false;
    struct tm first = {.tm_year = 70, .tm_mon = (int)months, .tm_mday = 1};

    *out_us = (Int128)(timegm(&first) / DAY_SECONDS) * DAY_US;
    return true;
}

/* Of the period with that number since 1970, in the unit of `kind`. */
static bool find_start(const char *transform, Int128 period, TypeKind kind, Int128 *out)
{
    bool is_known = true;

    if (text_equal(transform, "hour"))
        *out = period * HOUR_US;
    else if (text_equal(transform, "day"))
        *out = period * DAY_US;
    else if (text_equal(transform, "month") || text_equal(transform, "year"))
        is_known = find_month_start(text_equal(transform, "year") ? period * 12 : period, out);
    else
        return false;
    if (is_known && kind == TYPE_DATE)
        *out /= DAY_US;
    return is_known;
}

/* Early writers put a time before 1970 into the period after its own. */
static Range range_of_periods(const char *transform, TypeKind kind, const ColumnFacts *facts)
{
    Range range = range_of(TYPE_INT, facts);
    Int128 first = range.lower.number - (range.lower.number <= 0);

    range.has_lower &= find_start(transform, first, kind, &range.lower.number);
    range.has_upper &= find_start(transform, range.upper.number + 1, kind, &range.upper.number);
    range.upper.number--;
    return range;
}

static Range range_of_truncated(const char *width_text, TypeKind kind, const ColumnFacts *facts)
{
    Range range = range_of(kind, facts);
    long long width = strtoll(width_text, NULL, 10);

    /* Near the least integer, truncating wraps around to the greatest. */
    if (width <= 0 ||
        (kind != TYPE_DECIMAL && !is_bytes(kind) && range.upper.number > (Int128)INT32_MAX - width))
        return (Range){0};
    range.has_upper &= !is_bytes(kind) &&
                       !__builtin_add_overflow(range.upper.number, width - 1, &range.upper.number);
    return range;
}

/* Of the source column, by the range of the partition's values. */
static Range range_of_source(const char *transform, TypeKind kind, const ColumnFacts *facts)
{
    if (text_equal(transform, "identity"))
        return range_of(kind, facts);
    if (text_starts_with(transform, "truncate["))
        return range_of_truncated(transform + strlen("truncate["), kind, facts);
    if (kind == TYPE_DATE || kind == TYPE_TIMESTAMP || kind == TYPE_TIMESTAMPTZ)
        return range_of_periods(transform, kind, facts);
    return (Range){0};
}

static bool field_may_pass(const json_t *field, const ColumnFacts *facts, const ColumnTest *test)
{
    const json_t *source = json_object_get(field, "source-id");
    const char *transform = json_text_at(field, "transform");

    if (!json_is_integer(source) || json_integer_value(source) != test->column->id ||
        transform == NULL)
        return true;
    Range range = range_of_source(transform, test->column->type.kind, facts);

    return may_pass(&range, test);
}

bool pruning_keeps_manifest(const ListedManifest *listed, const json_t *spec_fields,
                            ColumnTests tests)
{
    if (listed->partition_count != json_array_size(spec_fields))
        return true;
    for (size_t field = 0; field < listed->partition_count; field++)
        for (size_t i = 0; i < tests.count; i++)
            if (!field_may_pass(json_array_get(spec_fields, field), &listed->partitions[field],
                                &tests.items[i]))
                return false;
    return true;
}
