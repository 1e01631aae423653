#include "lake/iceberg/reading/pruning.h"

#include <math.h>
#include <time.h>

#include "base/reader.h"
#include "lake/iceberg/metadata/partition.h"

#define HOUR_US INT64_C(3600000000)
#define DAY_US (24 * HOUR_US)
/* The hours of the remotest times do not fit an int, and wrap around to at least this far from 0.
 */
#define WRAPPED_HOURS ((INT64_C(1) << 32) - INT64_MAX / HOUR_US - 1)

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
    if (bytes.data == NULL || kind == TYPE_UUID) /* writers differ in how they order those */
        return false;
    if (type_kind_is_real(kind))
        return decode_real(bytes, &out->real);
    if (kind == TYPE_DECIMAL)
        return decode_decimal(bytes, &out->number);
    return is_bytes(kind) || decode_integer(kind, bytes, &out->number);
}

static int compare(TypeKind kind, const TestValue *a, const TestValue *b)
{
    if (is_bytes(kind))
        return slice_compare(a->bytes, b->bytes);
    if (type_kind_is_real(kind))
        return (a->real > b->real) - (a->real < b->real);
    return (a->number > b->number) - (a->number < b->number);
}

static Range range_of(TypeKind kind, const ColumnFacts *facts)
{
    Range range = {.may_have_nan = type_kind_is_real(kind) && facts->nan_count != 0};

    range.has_lower = decode(kind, facts->lower, &range.lower);
    range.has_upper = decode(kind, facts->upper, &range.upper);

    /* Early writers let a NaN into the bounds, which then both mean nothing. */
    if (type_kind_is_real(kind) && !(range.has_lower && range.has_upper))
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

static bool is_all_null(const ColumnFacts *facts)
{
    return facts->null_count >= 0 && facts->null_count == facts->value_count;
}

static bool column_may_pass(const ColumnFacts *facts, const ColumnTest *test)
{
    if (facts == NULL)
        return true;
    Range range = range_of(test->column->type.kind, facts);

    return !is_all_null(facts) && may_pass(&range, test);
}

static bool lies_below(TypeKind kind, const Range *a, const Range *b)
{
    return a->has_upper && b->has_lower && compare(kind, &a->upper, &b->lower) < 0;
}

static bool may_share_value(TypeKind kind, const ColumnFacts *a, const ColumnFacts *b)
{
    if (a == NULL || b == NULL || (a->null_count != 0 && b->null_count != 0))
        return true;
    Range first = range_of(kind, a);
    Range second = range_of(kind, b);

    if (is_all_null(a) || is_all_null(b))
        return false;
    return (first.may_have_nan && second.may_have_nan) ||
           !(lies_below(kind, &first, &second) || lies_below(kind, &second, &first));
}

bool pruning_may_match(const FileEntry *deletes, const FileEntry *data, const Schema *schema)
{
    for (size_t i = 0; i < deletes->file.keys.count; i++) {
        const Field *field = schema_find_id(schema, deletes->file.keys.fields[i].id);

        if (field != NULL &&
            !may_share_value(field->type.kind, file_entry_facts(deletes, field->id),
                             file_entry_facts(data, field->id)))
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
static bool find_start(TransformKind unit, Int128 period, TypeKind kind, Int128 *out)
{
    if (unit == TRANSFORM_HOUR || unit == TRANSFORM_DAY)
        *out = period * (unit == TRANSFORM_HOUR ? HOUR_US : DAY_US);
    else if (!find_month_start(unit == TRANSFORM_YEAR ? period * 12 : period, out))
        return false;
    if (kind == TYPE_DATE)
        *out /= DAY_US;
    return true;
}

/* Early writers put a time before 1970 into the period after its own. */
static Range range_of_periods(TransformKind unit, TypeKind kind, Range range)
{
    Int128 first = range.lower.number - (range.lower.number <= 0);

    if (unit == TRANSFORM_HOUR && (!range.has_lower || range.lower.number <= -WRAPPED_HOURS ||
                                   !range.has_upper || range.upper.number >= WRAPPED_HOURS))
        return (Range){0};
    range.has_lower &= find_start(unit, first, kind, &range.lower.number);
    range.has_upper &= find_start(unit, range.upper.number + 1, kind, &range.upper.number);
    range.upper.number--;
    return range;
}

static bool may_be_wrapped(Range range, Int128 greatest, int32_t width)
{
    return (!range.has_upper || range.upper.number > greatest - width) &&
           (!range.has_lower || range.lower.number <= greatest);
}

static Range range_of_truncated(int32_t width, TypeKind kind, Range range)
{
    /* Near the least integer, truncating wraps around to the greatest. A long may have been an int.
     */
    if (kind != TYPE_DECIMAL &&
        (may_be_wrapped(range, INT32_MAX, width) || may_be_wrapped(range, INT64_MAX, width)))
        return (Range){0};
    range.has_upper &= !__builtin_add_overflow(range.upper.number, width - 1, &range.upper.number);
    return range;
}

/* For a test of equality, or a transform that keeps the order. */
static bool has_partition_in(Transform transform, const Range *range, const ColumnTest *test)
{
    TableColumn column = {.type = transform_result(transform, test->column->type)};

    for (size_t i = 0; i < test->value_count; i++) {
        const TestValue *value = &test->values[i];
        Scalar result = transform_apply(transform, test->column->type,
                                        (Scalar){.number = value->number, .bytes = value->bytes});
        TestValue partition = {.number = result.number, .bytes = result.bytes};

        if (may_pass(range, &(ColumnTest){&column, test->kind, &partition, 1}))
            return true;
    }
    return false;
}

/* `range` is of the values that the transform has made of the test's column. */
static bool partitions_may_pass(Transform transform, Range range, const ColumnTest *test)
{
    TypeKind kind = test->column->type.kind;

    switch (transform.kind) {
    case TRANSFORM_IDENTITY:
        break;
    case TRANSFORM_BUCKET:
        return test->kind != TEST_ONE_OF || has_partition_in(transform, &range, test);
    case TRANSFORM_TRUNCATE:
        if (is_bytes(kind))
            return has_partition_in(transform, &range, test);
        range = range_of_truncated(transform.width, kind, range);
        break;
    default:
        range = range_of_periods(transform.kind, kind, range);
    }
    return may_pass(&range, test);
}

static bool concerns(const Term *term, const ColumnTest *test)
{
    return term->field_id == test->column->id && term->transform.kind != TRANSFORM_VOID &&
           transform_fits(term->transform, test->column->type);
}

static TypeKind result_kind(const Term *term, const ColumnTest *test)
{
    return transform_result(term->transform, test->column->type).kind;
}

static Range range_of_one(TypeKind kind, Scalar scalar)
{
    TestValue value = {scalar.number, scalar.real, scalar.bytes};
    bool is_nan = isnan(scalar.real);
    bool is_known = kind != TYPE_UUID && !is_nan;

    return (Range){is_known, is_known, value, value, is_nan};
}

static bool partition_may_pass(const PartitionParts *parts, const ColumnTest *test)
{
    for (size_t i = 0; i < parts->count; i++) {
        const Term *term = &parts->terms[i];

        if (concerns(term, test) &&
            (parts->values[i].is_null ||
             !partitions_may_pass(term->transform,
                                  range_of_one(result_kind(term, test), parts->values[i]), test)))
            return false;
    }
    return true;
}

bool pruning_keeps_file(const FileEntry *entry, ColumnTests tests)
{
    PartitionParts parts;

    partition_unpack(entry->file.partition, &parts);
    for (size_t i = 0; i < tests.count; i++)
        if (!column_may_pass(file_entry_facts(entry, tests.items[i].column->id), &tests.items[i]) ||
            !partition_may_pass(&parts, &tests.items[i]))
            return false;
    return true;
}

bool pruning_keeps_manifest(const ListedManifest *listed, Terms spec, ColumnTests tests)
{
    for (size_t field = 0; listed->partition_count == spec.count && field < spec.count; field++) {
        const Term *term = &spec.items[field];

        for (size_t i = 0; i < tests.count; i++) {
            const ColumnTest *test = &tests.items[i];

            if (concerns(term, test) &&
                !partitions_may_pass(term->transform,
                                     range_of(result_kind(term, test), &listed->partitions[field]),
                                     test))
                return false;
        }
    }
    return true;
}
