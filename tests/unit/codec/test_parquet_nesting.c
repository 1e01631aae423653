/* Seeded nested columns of every shape are in the tests of the writer and the reader. */
#include "codec/parquet/graft.h"
#include "row/cast.h"
#include "unit/codec/parquet_sample.h"

enum {
    ROW_COUNT = 900
};

static Batch read_all(SampleFile *file, const Schema *schema, bool by_number)
{
    Batch rows;
    Error err;

    batch_init(&rows, schema);
    if (!by_number) {
        if (!sample_read(file, schema, 100, &rows, &err))
            fail_msg("%s", err.message);
        return rows;
    }
    ParquetReader *reader = sample_open(file, schema);
    uint64_t *numbers = NEW_ARRAY(uint64_t, file->summary.row_count);

    for (size_t i = 0; i < file->summary.row_count; i++)
        numbers[i] = i;
    assert_true(parquet_reader_take(reader, numbers, file->summary.row_count, &rows, &err));
    free(numbers);
    parquet_reader_free(reader);
    return rows;
}

static void assert_reads_as(const char *stored, const char *wanted)
{
    Arena arena = {0};
    Schema before = SAMPLE_SCHEMA(&arena, stored);
    Schema after = SAMPLE_SCHEMA(&arena, wanted);

    field_carry_ids(&after.fields[0], &before.fields[0]);
    (void)schema_assign_ids(&after, schema_highest_id(&before));
    assert_true(schema_evolves(&before, &after));
    for (uint64_t run = 0; run < 6; run++) {
        uint64_t seed = run;
        Batch rows = sample_rows(&seed, &before, ROW_COUNT);
        SampleFile file = sample_write(&before, &rows, run < 3 ? 0 : MIB);
        Batch found = read_all(&file, &after, run % 2 == 0);
        Batch expected;

        batch_init(&expected, &after);
        for (; expected.count < rows.count; batch_end_row(&expected))
            assert_int_equal(cast_append(expected.columns, rows.columns, expected.count),
                             FIT_EXACT);
        assert_same_rows(&found, &expected);
        batch_free(&expected);
        batch_free(&found);
        batch_free(&rows);
        sample_free(&file);
    }
    arena_free(&arena);
}

static void older_files_lack_members_and_have_narrower_ones(void **state)
{
    (void)state;
    assert_reads_as("struct<a: int, b: string>",
                    "struct<new: list<int>, b: string, a: long, more: struct<x: date>>");
    assert_reads_as("list<struct<a: list<list<int>>, b: struct<c: decimal(9,2)>>>",
                    "list<struct<b: struct<d: string, c: decimal(30,2)>, a: list<list<long>>, "
                    "e: list<struct<f: int>>>>");
}

/* A value of ints whose definition level is `level`, or the greatest that there is. */
static void append_to_depth(Column *column, size_t level)
{
    if (level == 0) {
        column_append_absent(column, VALUE_NULL);
    } else if (column->members != NULL) {
        append_to_depth(column->members, level - 1);
        column_end_struct(column);
    } else if (column->elements != NULL) {
        if (level > 1)
            append_to_depth(column->elements, level - 2);
        column_end_value(column);
    } else {
        column_append_int32(column, 1);
    }
}

static void the_deepest_types_come_back(void **state)
{
    Arena arena = {0};

    (void)state;
    for (size_t every = 1; every <= TYPE_DEPTH_MAX; every *= 4) {
        const char *type = "int";
        Schema schema;
        Batch rows;

        for (size_t depth = 0; depth < TYPE_DEPTH_MAX; depth++)
            type = arena_printf(&arena, depth % every == 0 ? "list<%s>" : "struct<a: %s>", type);
        schema = SAMPLE_SCHEMA(&arena, type);
        batch_init(&rows, &schema);
        for (; rows.count <= 2 * TYPE_DEPTH_MAX + 1; batch_end_row(&rows))
            append_to_depth(rows.columns, rows.count);
        SampleFile file = sample_write(&schema, &rows, MIB);
        Batch found = read_all(&file, &schema, false);

        assert_same_rows(&found, &rows);
        batch_free(&found);
        batch_free(&rows);
        sample_free(&file);
    }
    arena_free(&arena);
}

static void assert_refused(SampleFile *file, const Schema *schema, const char *words)
{
    ParquetReader *reader;
    Error err;

    assert_false(parquet_reader_open(sample_source(file), schema, &reader, &err));
    assert_error_says(&err, words);
}

static void other_shapes_are_refused(void **state)
{
    static const char *const others[] = {"int",
                                         "list<int>",
                                         "list<list<int>>",
                                         "struct<a: int>",
                                         "list<struct<a: string, b: int>>",
                                         "list<struct<a: list<int>, b: int>>",
                                         "list<struct<a: struct<x: int>, b: int>>"};
    Arena arena = {0};
    Schema schema = SAMPLE_SCHEMA(&arena, "list<struct<a: int, b: int>>");
    Field *members = schema.fields[0].type.members->fields;
    Batch rows = sample_rows(&(uint64_t){0}, &schema, 3);
    SampleFile file = sample_write(&schema, &rows, MIB);

    (void)state;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        Schema other = SAMPLE_SCHEMA(&arena, others[i]);

        assert_refused(&file, &other, "column \"c1\" (field id 1) of the Parquet file cannot be");
    }
    /* With none of its members, nothing tells a struct from NULL. */
    members[0].id = members[1].id = 99;
    assert_refused(&file, &schema, "cannot be read as list<struct<a: int, b: int>>");
    sample_free(&file);
    file = sample_write(&schema, &rows, MIB);
    members[1].id = 98;
    assert_refused(&file, &schema, "two columns with field id 99");
    sample_free(&file);
    batch_free(&rows);
    arena_free(&arena);
}

static void leaves_that_disagree_are_refused(void **state)
{
    Arena arena = {0};
    Schema types = SAMPLE_SCHEMA(&arena, "list<struct<a: int, b: int>>", "list<struct<a: int>>");
    const Leaf leaves[] = {{.steps = (LeafStep[]){{0}, {.member = 0}}, .depth = 2},
                           {.steps = (LeafStep[]){{0}, {.member = 1}}, .depth = 2}};
    Batch rows;
    Error err;

    (void)state;
    batch_init(&rows, &types);
    Column *out = &rows.columns[0];
    Column *spine = &rows.columns[1];

    /* NULL, [], [NULL], [{NULL}] and [{1}]: only the last two have one shape. */
    for (size_t row = 0; row < 5; row++)
        append_to_depth(spine, row);
    for (size_t a = 0; a < spine->count; a++) {
        for (size_t b = 0; b < spine->count; b++) {
            column_truncate(out, 0);
            assert_true(graft_leaf(out, &leaves[0], spine, (GraftRows){a, 1, 0}, &err));
            assert_int_equal(graft_leaf(out, &leaves[1], spine, (GraftRows){b, 1, 0}, &err),
                             a == b || (a >= 3 && b >= 3));
        }
    }
    assert_error_says(&err, "contradict each other");
    batch_free(&rows);
    arena_free(&arena);
}

/* Each member is large in other rows, so each leaf stops at another. */
static void large_members_come_in_small_batches(void **state)
{
    Arena arena = {0};
    Schema schema = SAMPLE_SCHEMA(&arena, "struct<a: string, b: list<string>, c: int>");
    Batch rows;
    Batch found;
    Error err;

    (void)state;
    batch_init(&rows, &schema);
    batch_init(&found, &schema);
    for (Column *members = rows.columns[0].members; rows.count < 60; batch_end_row(&rows)) {
        Column *text = rows.count % 3 == 0 ? &members[0] : members[1].elements;

        memset(buffer_extend(&text->values, MIB / 2), 'a' + (int)rows.count % 26, MIB / 2);
        column_end_value(text);
        column_end_value(&members[1]);
        column_append_int32(&members[2], (int32_t)rows.count);
        column_end_struct(rows.columns);
    }
    SampleFile file = sample_write(&schema, &rows, 64 * MIB);
    ParquetReader *reader = sample_open(&file, &schema);

    while (found.count < rows.count) {
        size_t size = batch_size(&found);

        assert_true(parquet_reader_next(reader, rows.count, &found, &err));
        assert_in_range(batch_size(&found) - size, 1, 8 * MIB);
    }
    assert_same_rows(&found, &rows);
    parquet_reader_free(reader);
    sample_free(&file);
    batch_free(&found);
    batch_free(&rows);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(older_files_lack_members_and_have_narrower_ones),
        cmocka_unit_test(the_deepest_types_come_back),
        cmocka_unit_test(other_shapes_are_refused),
        cmocka_unit_test(leaves_that_disagree_are_refused),
        cmocka_unit_test(large_members_come_in_small_batches),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
