/* Bounds as other writers leave them. tests/query has those that walberg and Spark write. */
#include <math.h>

#include "lake/iceberg/metadata/partition.h"
#include "lake/iceberg/reading/pruning.h"
#include "support/assertions.h"

#define BYTES(type, value) slice_make(&(type){value}, sizeof(type))
#define NUMBER(value) ((TestValue){.number = (value)})
#define REAL(value) ((TestValue){.real = (value)})
#define TEXT(value) ((TestValue){.bytes = slice_of_text(value)})
#define BY(kind, width) ((Transform){TRANSFORM_##kind, width})
#define DAY_US INT64_C(86400000000)

static ColumnFacts between(Slice lower, Slice upper)
{
    return (ColumnFacts){1, -1, -1, -1, lower, upper};
}

static bool keeps(ColumnFacts facts, TypeKind type, TestKind kind, TestValue value)
{
    TableColumn column = {.id = 1, .type.kind = type};
    ColumnTest test = {&column, kind, &value, 1};

    return pruning_keeps_file(&(FileEntry){.columns = &facts, .column_count = 1},
                              (ColumnTests){&test, 1});
}

static bool keeps_partition(Transform transform, ColumnFacts facts, TypeKind type, TestValue value)
{
    TableColumn column = {.id = 1, .type.kind = type};
    ColumnTest test = {&column, TEST_ONE_OF, &value, 1};
    ListedManifest listed = {.partitions = &facts, .partition_count = 1};

    return pruning_keeps_manifest(&listed, (Terms){&(Term){.field_id = 1, transform}, 1},
                                  (ColumnTests){&test, 1});
}

/* For a file that has no bounds. */
static bool keeps_in(Transform transform, Scalar partition, TypeKind type, TestKind kind,
                     TestValue value)
{
    TableColumn column = {.id = 1, .type.kind = type};
    ColumnTest test = {&column, kind, &value, 1};
    Buffer bytes = {0};

    partition_start(&bytes, (Terms){&(Term){.field_id = 1, transform}, 1}, 0);
    partition_add(&bytes, partition);
    bool is_kept = pruning_keeps_file(&(FileEntry){.file.partition = buffer_slice(&bytes)},
                                      (ColumnTests){&test, 1});

    buffer_free(&bytes);
    return is_kept;
}

/* The partitions from `lower` to `upper` are taken to hold just `first` to `last`. */
static void assert_spans(Transform transform, int32_t lower, int32_t upper, TypeKind type,
                         int64_t first, int64_t last)
{
    ColumnFacts facts = between(slice_make(&lower, sizeof lower), slice_make(&upper, sizeof upper));

    assert_false(keeps_partition(transform, facts, type, NUMBER(first - 1)));
    assert_true(keeps_partition(transform, facts, type, NUMBER(first)));
    assert_true(keeps_partition(transform, facts, type, NUMBER(last)));
    assert_false(keeps_partition(transform, facts, type, NUMBER(last + 1)));
}

static void a_bound_keeps_the_width_that_its_column_had(void **state)
{
    ColumnFacts ints = between(BYTES(int32_t, -5), BYTES(int32_t, 7));
    ColumnFacts floats = between(BYTES(float, 0.0F), BYTES(float, 0.1F));
    ColumnFacts decimals = between(slice_make("\xFF", 1), slice_make("\x00\x80", 2));

    (void)state;
    assert_true(keeps(ints, TYPE_LONG, TEST_AT_MOST, NUMBER(-5)));
    assert_false(keeps(ints, TYPE_LONG, TEST_AT_MOST, NUMBER(-6)));
    assert_false(keeps(ints, TYPE_LONG, TEST_ONE_OF, NUMBER(INT64_C(1) << 32)));
    assert_true(keeps(ints, TYPE_TIMESTAMP, TEST_AT_LEAST, NUMBER(DAY_US))); /* it was a date */
    assert_true(keeps(floats, TYPE_DOUBLE, TEST_ONE_OF, REAL((double)0.1F)));
    assert_true(keeps(floats, TYPE_DOUBLE, TEST_ONE_OF, REAL(-0.0)));
    assert_false(keeps(floats, TYPE_DOUBLE, TEST_ONE_OF, REAL(0.11)));
    assert_true(keeps(decimals, TYPE_DECIMAL, TEST_AT_MOST, NUMBER(-1)));
    assert_false(keeps(decimals, TYPE_DECIMAL, TEST_AT_MOST, NUMBER(-2)));
    assert_true(keeps(decimals, TYPE_DECIMAL, TEST_AT_LEAST, NUMBER(128)));
    assert_false(keeps(decimals, TYPE_DECIMAL, TEST_AT_LEAST, NUMBER(129)));
}

static void a_nan_is_above_all_bounds(void **state)
{
    ColumnFacts facts = between(BYTES(double, 1), BYTES(double, 2));

    (void)state;
    assert_true(keeps(facts, TYPE_DOUBLE, TEST_AT_LEAST, REAL(3)));
    assert_false(keeps(facts, TYPE_DOUBLE, TEST_AT_MOST, REAL(0)));
    facts.nan_count = 0;
    assert_false(keeps(facts, TYPE_DOUBLE, TEST_AT_LEAST, REAL(3)));
    assert_true(
        keeps(between(facts.lower, BYTES(double, NAN)), TYPE_DOUBLE, TEST_AT_MOST, REAL(0)));
}

static void what_is_missing_rules_nothing_out(void **state)
{
    ColumnFacts facts = between(slice_of_text("b"), (Slice){0});

    (void)state;
    assert_true(keeps(facts, TYPE_STRING, TEST_ONE_OF, TEXT("\xF4\x8F\xBF\xBF")));
    assert_false(keeps(facts, TYPE_STRING, TEST_ONE_OF, TEXT("az")));
    assert_true(keeps(facts, TYPE_INT, TEST_ONE_OF, NUMBER(0)));
    facts.null_count = 3;
    assert_true(keeps(facts, TYPE_STRING, TEST_ONE_OF, TEXT("b")));
    facts.value_count = 3;
    assert_false(keeps(facts, TYPE_STRING, TEST_ONE_OF, TEXT("b")));
    facts.id = 2;
    assert_true(keeps(facts, TYPE_STRING, TEST_ONE_OF, TEXT("a")));
}

static void a_partition_stands_for_all_its_values(void **state)
{
    ColumnFacts prefixes = between(slice_of_text("ab"), slice_of_text("ab"));
    ColumnFacts wrapped = between(BYTES(int32_t, 0), BYTES(int32_t, INT32_MAX - 1));

    (void)state;
    assert_spans(BY(IDENTITY, 0), 3, 4, TYPE_INT, 3, 4);
    assert_spans(BY(TRUNCATE, 10), -10, 20, TYPE_LONG, -10, 29);
    assert_spans(BY(HOUR, 0), 24, 47, TYPE_TIMESTAMP, DAY_US, 2 * DAY_US - 1);
    assert_spans(BY(DAY, 0), 1, 2, TYPE_TIMESTAMPTZ, DAY_US, 3 * DAY_US - 1);
    assert_spans(BY(MONTH, 0), 1, 1, TYPE_DATE, 31, 58);
    assert_spans(BY(YEAR, 0), 2, 2, TYPE_DATE, 730, 1095);
    assert_spans(BY(MONTH, 0), 0, 0, TYPE_DATE, -31, 30); /* as early writers had it */
    assert_true(keeps_partition(BY(TRUNCATE, 2), prefixes, TYPE_STRING, TEXT("abz")));
    assert_false(keeps_partition(BY(TRUNCATE, 2), prefixes, TYPE_STRING, TEXT("aa")));
    assert_true(keeps_partition(BY(TRUNCATE, 10), wrapped, TYPE_INT, NUMBER(INT32_MIN)));
    assert_true(keeps_partition(BY(BUCKET, 4), wrapped, TYPE_DATE, NUMBER(-9)));
    assert_true(keeps_partition(BY(YEAR, 0), wrapped, TYPE_DATE, NUMBER(INT32_MAX)));
}

static void a_file_is_left_out_by_its_partition(void **state)
{
    const Scalar null = {.is_null = true};
    const Scalar three = {.number = 3}; /* 34 hashes to 2017239379, as the specification says */
    const Scalar start = {.bytes = slice_of_text("éa")};
    const Scalar large = {.number = INT64_C(5000000000)};

    (void)state;
    assert_true(keeps_in(BY(BUCKET, 16), three, TYPE_LONG, TEST_ONE_OF, NUMBER(34)));
    assert_false(keeps_in(BY(BUCKET, 10), three, TYPE_LONG, TEST_ONE_OF, NUMBER(34)));
    assert_true(keeps_in(BY(BUCKET, 10), three, TYPE_LONG, TEST_AT_MOST, NUMBER(34)));
    assert_false(keeps_in(BY(DAY, 0), null, TYPE_DATE, TEST_AT_LEAST, NUMBER(-9)));
    assert_true(keeps_in(BY(VOID, 0), null, TYPE_DATE, TEST_ONE_OF, NUMBER(0)));
    assert_true(keeps_in(BY(TRUNCATE, 2), start, TYPE_STRING, TEST_AT_LEAST, TEXT("éaz")));
    assert_false(keeps_in(BY(TRUNCATE, 2), start, TYPE_STRING, TEST_AT_LEAST, TEXT("éb")));
    assert_false(keeps_in(BY(TRUNCATE, 2), start, TYPE_STRING, TEST_AT_MOST, TEXT("é")));
    assert_true(keeps_in(BY(TRUNCATE, 10), large, TYPE_LONG, TEST_ONE_OF, NUMBER(5000000009)));
    assert_false(keeps_in(BY(TRUNCATE, 10), large, TYPE_LONG, TEST_ONE_OF, NUMBER(5000000010)));
    assert_true(keeps_in(BY(TRUNCATE, 10), (Scalar){.number = INT64_MAX - 1}, TYPE_LONG,
                         TEST_AT_MOST, NUMBER(INT64_MIN)));
    assert_true(
        keeps_in(BY(IDENTITY, 0), (Scalar){.real = NAN}, TYPE_DOUBLE, TEST_AT_LEAST, REAL(1)));
    assert_true(
        keeps_in(BY(IDENTITY, 0), (Scalar){.real = -0.0}, TYPE_DOUBLE, TEST_ONE_OF, REAL(0)));
}

static void an_hour_that_wraps_around_rules_nothing_out(void **state)
{
    const int64_t times_us[] = {INT64_MIN, INT64_MIN / 8 * 7, INT64_MAX / 8 * 7, INT64_MAX};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(times_us); i++) {
        Scalar hour = transform_apply(BY(HOUR, 0), (Type){.kind = TYPE_TIMESTAMP},
                                      (Scalar){.number = times_us[i]});

        assert_true(keeps_in(BY(HOUR, 0), hour, TYPE_TIMESTAMP, TEST_ONE_OF, NUMBER(times_us[i])));
    }
}

static bool may_match(TypeKind type, ColumnFacts keys, ColumnFacts rows)
{
    Schema schema = {&(Field){.id = 1, .type.kind = type}, 1};

    return pruning_may_match(&(FileEntry){.file.keys = schema, .columns = &keys, .column_count = 1},
                             &(FileEntry){.columns = &rows, .column_count = 1}, &schema);
}

static void keys_match_within_bounds_and_by_null_and_nan(void **state)
{
    ColumnFacts low = between(BYTES(int32_t, 1), BYTES(int32_t, 5));
    ColumnFacts high = between(BYTES(int64_t, 6), BYTES(int64_t, 9));
    ColumnFacts one = {1, 2, 0, 1, BYTES(double, 1), BYTES(double, 1)};
    ColumnFacts two = {1, 2, 0, 1, BYTES(double, 2), BYTES(double, 2)};

    (void)state;
    assert_true(may_match(TYPE_LONG, low, high));
    low.null_count = 0;
    assert_false(may_match(TYPE_LONG, low, high));
    assert_false(may_match(TYPE_LONG, high, low));
    assert_true(may_match(TYPE_UUID, low, high));
    high.lower = BYTES(int64_t, 5);
    assert_true(may_match(TYPE_LONG, low, high));
    assert_false(may_match(TYPE_LONG, low, (ColumnFacts){.id = 1, 3, 3}));
    assert_true(may_match(TYPE_LONG, low, (ColumnFacts){.id = 2}));
    assert_true(may_match(TYPE_DOUBLE, one, two));
    two.nan_count = 0;
    assert_false(may_match(TYPE_DOUBLE, one, two));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bound_keeps_the_width_that_its_column_had),
        cmocka_unit_test(a_nan_is_above_all_bounds),
        cmocka_unit_test(what_is_missing_rules_nothing_out),
        cmocka_unit_test(a_partition_stands_for_all_its_values),
        cmocka_unit_test(a_file_is_left_out_by_its_partition),
        cmocka_unit_test(an_hour_that_wraps_around_rules_nothing_out),
        cmocka_unit_test(keys_match_within_bounds_and_by_null_and_nan),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
