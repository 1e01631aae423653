#include <math.h>

#include "codec/parquet/statistics.h"
#include "support/heap.h"
#include "unit/codec/parquet_sample.h"

enum {
    SEED_COUNT = 120,
    WIDEST_TABLE = 1600,
};

static void assert_file_holds(SampleFile *file, const Schema *schema, const Batch *expected,
                              size_t rows_max)
{
    Batch actual;
    Error err;

    batch_init(&actual, schema);
    if (!sample_read(file, schema, rows_max, &actual, &err))
        fail_msg("%s", err.message);
    assert_same_rows(&actual, expected);
    batch_free(&actual);
}

/* Appends either a random choice of the rows or the first of them, to both. */
static void append_some(uint64_t *seed, const Batch *rows, ParquetWriter *writer, Batch *expected)
{
    size_t count = sample_below(seed, rows->count + 1);
    uint32_t *numbers = sample_below(seed, 2) == 0 ? NEW_ARRAY(uint32_t, count) : NULL;
    Error err;

    for (size_t i = 0; i < count; i++) {
        if (numbers != NULL)
            numbers[i] = (uint32_t)sample_below(seed, rows->count);
        batch_append_from(expected, rows, numbers != NULL ? numbers[i] : i);
    }
    assert_true(parquet_writer_append(writer, rows, numbers, count, &err));
    free(numbers);
}

static long double number_of(Type type, Slice value)
{
    union {
        float single;
        double wide;
    } number;

    CHECK(value.data != NULL);
    memcpy(&number, value.data, value.size);
    return type.kind == TYPE_FLOAT ? number.single : number.wide;
}

static bool is_floating(Type type)
{
    return type.kind == TYPE_FLOAT || type.kind == TYPE_DOUBLE;
}

static bool is_less(Type type, Slice a, Slice b)
{
    if (is_floating(type))
        return number_of(type, a) < number_of(type, b);
    if (type_width(type) == 0 || type.kind == TYPE_UUID)
        return slice_compare(a, b) < 0;
    CHECK(a.data != NULL && b.data != NULL);
    for (size_t i = a.size; i-- > 0;) {
        uint8_t sign = i + 1 == a.size ? 0x80 : 0;

        if (a.data[i] != b.data[i])
            return (a.data[i] ^ sign) < (b.data[i] ^ sign);
    }
    return false;
}

static void assert_summary(const ParquetColumnSummary *summary, const Column *column)
{
    ParquetColumnSummary expected = {0};

    for (size_t row = 0; row < column->count; row++) {
        Slice value = column_bytes(column, row);

        value.size = MIN_OF(value.size, (size_t)PARQUET_SUMMARY_BOUND_MAX);
        if (column_state(column, row) != VALUE_PRESENT)
            continue;
        if (is_floating(column->type) && isnan(number_of(column->type, value))) {
            expected.nan_count++;
            continue;
        }
        if (!expected.has_bounds || is_less(column->type, value, expected.least))
            expected.least = value;
        if (!expected.has_bounds || is_less(column->type, expected.greatest, value))
            expected.greatest = value;
        expected.has_bounds = true;
    }
    assert_int_equal(summary->null_count, column->absent_count);
    assert_int_equal(summary->nan_count, expected.nan_count);
    assert_int_equal(summary->has_bounds, expected.has_bounds);
    assert_true(slice_equal(summary->least, expected.least));
    assert_true(slice_equal(summary->greatest, expected.greatest));
}

/* Returns the summary after those of its primitives. */
static const ParquetColumnSummary *assert_summaries(const ParquetColumnSummary *next,
                                                    const Column *column)
{
    for (size_t i = 0; i < column->member_count; i++)
        next = assert_summaries(next, &column->members[i]);
    if (type_is_primitive(column->type))
        assert_summary(next, column);
    return column->members != NULL ? next : next + type_leaf_count(column->type);
}

static void round_trip(uint64_t seed)
{
    static const size_t MEMORY[] = {0, 64 * KIB, MIB, 64 * MIB};
    SampleFile file = {0};
    Schema schema = sample_random_schema(&seed, &file.arena);
    ParquetOptions options = {.memory_bytes = MEMORY[sample_below(&seed, COUNT_OF(MEMORY))]};
    ParquetWriter *writer = parquet_writer_create(&schema, &options, sample_sink(&file));
    Batch expected;
    Error err;

    batch_init(&expected, &schema);
    for (size_t left = sample_below(&seed, 4); left > 0; left--) {
        Batch rows = sample_rows(&seed, &schema, sample_below(&seed, 10) == 0 ? 20000 : 1500);

        append_some(&seed, &rows, writer, &expected);
        batch_free(&rows);
    }
    assert_true(parquet_writer_finish(writer, &file.arena, &file.summary, &err));
    assert_int_equal(file.summary.row_count, expected.count);
    assert_int_equal(file.summary.file_bytes, file.bytes.size);
    assert_int_equal(file.summary.group_count == 0, expected.count == 0);
    const ParquetColumnSummary *summary = file.summary.columns;

    for (size_t i = 0; i < schema.count; i++)
        summary = assert_summaries(summary, &expected.columns[i]);
    assert_file_holds(&file, &schema, &expected, 1 + sample_below(&seed, 3000));
    parquet_writer_free(writer);
    batch_free(&expected);
    sample_free(&file);
}

static void random_rows_come_back_and_are_summarised(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++)
        round_trip(seed);
}

static void unchanged_values_become_null(void **state)
{
    Arena arena = {0};
    Schema schema =
        SAMPLE_SCHEMA(&arena, "int", "string", "list<int>", "struct<a: int, b: list<int>>");
    Batch rows;
    Batch expected;

    (void)state;
    batch_init(&rows, &schema);
    batch_init(&expected, &schema);
    for (size_t i = 0; i < schema.count; i++) {
        column_append_absent(&rows.columns[i], VALUE_UNCHANGED);
        column_append_absent(&expected.columns[i], VALUE_NULL);
    }
    batch_end_row(&rows);
    batch_end_row(&expected);
    SampleFile file = sample_write(&schema, &rows, MIB);

    assert_file_holds(&file, &schema, &expected, 1);
    sample_free(&file);
    batch_free(&rows);
    batch_free(&expected);
    arena_free(&arena);
}

static void negative_zero_is_below_zero(void **state)
{
    const double values[] = {0.0, NAN, -0.0, 0.0};
    Statistics statistics = {0};

    (void)state;
    statistics_add_values(&statistics, (Type){.kind = TYPE_DOUBLE}, (const uint8_t *)values, 4);
    assert_memory_equal(statistics.least.bytes, &values[2], sizeof(double));
    assert_memory_equal(statistics.greatest.bytes, &values[0], sizeof(double));
    assert_int_equal(statistics.nan_count, 1);
}

static void long_bounds_are_cut_and_raised(void **state)
{
    /* Each value is `start`, ending at `start_end`, between runs of "a" and of "z". */
    static const struct {
        TypeKind kind;
        size_t start_end;
        const char *start;
        const char *least;
        const char *greatest;
    } CASES[] = {
        {TYPE_STRING, 64, "b", "b", "c"},
        {TYPE_STRING, 64, "\x7F", "\x7F", "\xC2\x80"},
        {TYPE_STRING, 65, "b€", "b", "c"},
        {TYPE_STRING, 64, "\xED\x9F\xBF", "\xED\x9F\xBF", "\xEE\x80\x80"},
        {TYPE_STRING, 64, "\xEF\xBF\xBF", "\xEF\xBF\xBF", "\xF0\x90\x80\x80"},
        {TYPE_STRING, 64, "é\xF4\x8F\xBF\xBF", "é\xF4\x8F\xBF\xBF", "ê"},
        {TYPE_BINARY, 64, "b\xFF\xFF", "b\xFF\xFF", "c"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        size_t at = CASES[i].start_end - strlen(CASES[i].start);
        Statistics statistics = {0};
        uint8_t value[200];
        Bound least;
        Bound greatest;

        memset(value, 'z', sizeof value);
        memset(value, 'a', at);
        memcpy(value + at, CASES[i].start, CASES[i].start_end - at);
        statistics_add_string(&statistics, slice_make(value, sizeof value));
        assert_true(statistics_stored_bounds(&statistics, (Type){.kind = CASES[i].kind}, &least,
                                             &greatest));
        assert_true(slice_is(slice_make(least.bytes + at, least.size - at), CASES[i].least));
        assert_true(
            slice_is(slice_make(greatest.bytes + at, greatest.size - at), CASES[i].greatest));
    }
}

typedef struct {
    size_t peak;
    uint64_t size;
} Gauge;

static bool gauge_write(void *context, Slice bytes, Error *err)
{
    Gauge *gauge = context;

    (void)err;
    gauge->peak = MAX_OF(gauge->peak, heap_bytes());
    gauge->size += bytes.size;
    return true;
}

/* The most that the writer holds while it writes `rows` several times over. */
static size_t peak_memory(const Schema *schema, const Batch *rows, size_t times, size_t budget)
{
    size_t before = heap_bytes();
    Gauge gauge = {0};
    ParquetWriter *writer = parquet_writer_create(schema, &(ParquetOptions){.memory_bytes = budget},
                                                  (ParquetSink){gauge_write, &gauge});
    Arena arena = {0};
    ParquetSummary summary;
    Error err;

    for (size_t i = 0; i < times; i++)
        assert_true(parquet_writer_append(writer, rows, NULL, rows->count, &err));
    uint64_t estimate = parquet_writer_size(writer);

    assert_true(parquet_writer_finish(writer, &arena, &summary, &err));
    if (gauge.size > MIB)
        assert_in_range(estimate, gauge.size / 10 * 9, gauge.size / 10 * 11);
    parquet_writer_free(writer);
    arena_free(&arena);
    return gauge.peak - before;
}

static void the_widest_table_stays_in_its_budget(void **state)
{
    static const char *const KINDS[] = {"long", "binary", "uuid", "list<int>"};
    const char *types[WIDEST_TABLE];
    Arena arena = {0};
    uint64_t seed = 1;

    (void)state;
    for (size_t i = 0; i < WIDEST_TABLE; i++)
        types[i] = KINDS[i % COUNT_OF(KINDS)];
    Schema schema = sample_schema(&arena, types, WIDEST_TABLE);
    Batch rows = sample_rows(&seed, &schema, 500);

    assert_in_range(peak_memory(&schema, &rows, 6, 16 * MIB), 4 * MIB, 16 * MIB);
    batch_free(&rows);
    arena_free(&arena);
}

static void helpers_change_no_byte(void **state)
{
    Pool *helpers = pool_create("helpers", 3);
    Arena arena = {0};
    uint64_t seed = 1;
    Schema schema = SAMPLE_SCHEMA(&arena, "!long", "string", "uuid", "binary", "list<int>");
    Batch rows = sample_rows(&seed, &schema, 30000);
    SampleFile alone = sample_write(&schema, &rows, 32 * MIB);
    SampleFile helped = {0};
    ParquetWriter *writer =
        parquet_writer_create(&schema, &(ParquetOptions){32 * MIB, helpers}, sample_sink(&helped));
    ParquetSummary summary;
    Error err;

    (void)state;
    assert_true(parquet_writer_append(writer, &rows, NULL, rows.count, &err));
    assert_true(parquet_writer_finish(writer, &arena, &summary, &err));
    assert_true(slice_equal(buffer_slice(&helped.bytes), buffer_slice(&alone.bytes)));
    parquet_writer_free(writer);
    pool_free(helpers);
    sample_free(&helped);
    sample_free(&alone);
    batch_free(&rows);
    arena_free(&arena);
}

static void much_memory_still_gives_several_row_groups(void **state)
{
    Arena arena = {0};
    uint64_t seed = 1;
    Schema schema = SAMPLE_SCHEMA(&arena, "binary");
    Batch rows;

    (void)state;
    batch_init(&rows, &schema);
    for (; rows.count < 300000; batch_end_row(&rows)) {
        sample_append_noise(&seed, 64, &rows.columns[0].values);
        column_end_value(&rows.columns[0]);
    }
    SampleFile file = sample_write(&schema, &rows, GIB);

    assert_int_equal(file.summary.group_count, 2);
    sample_free(&file);
    batch_free(&rows);
    arena_free(&arena);
}

static void one_row_takes_little_memory(void **state)
{
    Arena arena = {0};
    uint64_t seed = 1;
    Schema schema = SAMPLE_SCHEMA(&arena, "!long", "string", "timestamptz", "list<int>");
    Batch rows = sample_rows(&seed, &schema, 1);

    (void)state;
    assert_in_range(peak_memory(&schema, &rows, 1, GIB), 0, 128 * KIB);
    batch_free(&rows);
    arena_free(&arena);
}

static void large_values_are_not_copied_or_piled_up(void **state)
{
    Arena arena = {0};
    uint64_t seed = 1;
    Schema schema = SAMPLE_SCHEMA(&arena, "binary");
    Batch rows;

    (void)state;
    batch_init(&rows, &schema);
    memset(buffer_extend(&rows.columns[0].values, 32 * MIB), 'x', 32 * MIB);
    for (; rows.count < 60; batch_end_row(&rows)) {
        sample_append_noise(&seed, 200 * KIB, &rows.columns[0].values);
        column_end_value(&rows.columns[0]);
    }
    assert_in_range(peak_memory(&schema, &rows, 1, 8 * MIB), 0, 8 * MIB);
    SampleFile file = sample_write(&schema, &rows, 8 * MIB);

    assert_file_holds(&file, &schema, &rows, 100);
    sample_free(&file);
    batch_free(&rows);
    arena_free(&arena);
}

static void distant_repeats_are_still_found_after_noise(void **state)
{
    Arena arena = {0};
    uint64_t seed = 1;
    Schema schema = SAMPLE_SCHEMA(&arena, "uuid");
    Batch rows;

    (void)state;
    batch_init(&rows, &schema);
    for (; rows.count < 500000; batch_end_row(&rows)) {
        uint64_t value_seed = rows.count < 20000 ? rows.count : sample_below(&seed, 300);
        uint64_t high = sample_below(&value_seed, UINT64_MAX);

        column_append_fixed(&rows.columns[0], (uint64_t[]){high, ~high}, 16);
    }
    SampleFile file = sample_write(&schema, &rows, 64 * MIB);

    assert_in_range(file.bytes.size, 1, rows.columns[0].values.size / 2);
    sample_free(&file);
    batch_free(&rows);
    arena_free(&arena);
}

static void each_failure_of_the_sink_is_passed_on(void **state)
{
    Arena arena = {0};
    uint64_t seed = 1;
    Schema schema = SAMPLE_SCHEMA(&arena, "uuid");
    Batch rows;
    bool ok = false;
    size_t call = 0;

    (void)state;
    batch_init(&rows, &schema);
    for (; rows.count < 20000; batch_end_row(&rows))
        column_append_fixed(&rows.columns[0],
                            (uint64_t[]){sample_below(&seed, UINT64_MAX), rows.count}, 16);
    while (!ok) {
        SampleFile file = {.failing_call = ++call};
        ParquetWriter *writer = parquet_writer_create(
            &schema, &(ParquetOptions){.memory_bytes = 256 * KIB}, sample_sink(&file));
        Error err = {0};

        ok = parquet_writer_append(writer, &rows, NULL, rows.count, &err) &&
             parquet_writer_finish(writer, &file.arena, &file.summary, &err);
        assert_int_equal(ok, file.call_count < call);
        assert_true(ok || err.kind == ERROR_RETRY);
        parquet_writer_free(writer);
        sample_free(&file);
    }
    assert_true(call > 3);
    batch_free(&rows);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rows_come_back_and_are_summarised),
        cmocka_unit_test(unchanged_values_become_null),
        cmocka_unit_test(negative_zero_is_below_zero),
        cmocka_unit_test(long_bounds_are_cut_and_raised),
        cmocka_unit_test(the_widest_table_stays_in_its_budget),
        cmocka_unit_test(helpers_change_no_byte),
        cmocka_unit_test(much_memory_still_gives_several_row_groups),
        cmocka_unit_test(one_row_takes_little_memory),
        cmocka_unit_test(large_values_are_not_copied_or_piled_up),
        cmocka_unit_test(distant_repeats_are_still_found_after_noise),
        cmocka_unit_test(each_failure_of_the_sink_is_passed_on),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
