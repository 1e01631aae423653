/* An int and a decimal with no scale have the same value for each number, so the rows' numbers stay
 * through such a recast. */
#include "base/clock.h"
#include "lake/upkeep.h"
#include "support/single_commit.h"
#include "unit/lake/numbered_rows.h"

#define FIELDS(...) \
    ((Schema){(Field[]){__VA_ARGS__}, sizeof((Field[]){__VA_ARGS__}) / sizeof(Field)})
#define BEFORE FIELDS(int_key, int_value, text)
#define AFTER FIELDS(wide_key, wide_value, text, added)

static const Field int_key = {"id", {.kind = TYPE_INT}, true, true, .id = 1};
static const Field int_value = {"n", {.kind = TYPE_INT}, .id = 2};
static const Field text = {"a", {.kind = TYPE_STRING}, .id = 3};
static const Field wide_key = {"id", {TYPE_DECIMAL, 20, .scale = 0}, true, true, .id = 4};
static const Field wide_value = {"n", {TYPE_DECIMAL, 12, .scale = 0}, .id = 5};
static const Field added = {"b", {.kind = TYPE_STRING}, .id = 6};

static size_t misfit_count;

static bool count_misfit(void *context, const Batch *rows, size_t row, size_t column, size_t field,
                         Error *err)
{
    (void)context;
    (void)err;
    assert_int_equal(column, 1);
    assert_int_equal(field, 0);
    assert_int_equal(column_int32(&rows->columns[column], row), 100);
    misfit_count++;
    return true;
}

static void change(Rig *rig, Schema schema, ChangeKind kind, NumberedRow row)
{
    ChangeBatch changes;

    changes_init(&changes, &schema);
    numbered_change(&changes, kind, row);
    rig_apply(rig, &changes);
    changes_free(&changes);
    assert_int_equal(rig->report.missing_rows, 0);
}

static Arrangement by_key(Rig *rig, DeleteKind deletes, int32_t id)
{
    Term *terms = ARENA_ARRAY(&rig->arena, Term, 2);

    terms[0] = (Term){.field_id = id, .transform = {TRANSFORM_BUCKET, 2}};
    terms[1] = (Term){.field_id = id};
    return (Arrangement){deletes, {&terms[0], 1}, {&terms[1], 1}};
}

static void create(Rig *rig, DeleteKind deletes)
{
    Arrangement arrangement = by_key(rig, deletes, int_key.id);

    rig_create(rig, &BEFORE);
    RIG_OK(rig, table_evolve(rig->table, &BEFORE, &arrangement, &rig->err));
}

static void recast(Rig *rig, DeleteKind deletes, int32_t initial)
{
    Arrangement arrangement = by_key(rig, deletes, wide_key.id);
    Batch value;

    batch_init(&value, &FIELDS(added));
    numbered_append(&value, ROW(initial));
    FieldSource sources[] = {{.id = 1}, {.id = 2}, {.id = 3}, {.value = value.columns}};

    RIG_OK(rig,
           table_recast(rig->table, &(Recast){&AFTER, &arrangement, sources, count_misfit, NULL},
                        &rig->err));
    batch_free(&value);
}

static void commit_delta(Rig *rig, TableDelta *delta)
{
    RIG_OK(rig, commit_to_table(rig->lake, rig->table, delta, &(StampUpdate){0}, &rig->err));
    table_delta_free(delta);
}

/* Rows and deletes of three ages: committed before the opening, sealed, and of the open round. */
static void recast_with(Rig *rig, DeleteKind deletes)
{
    TableDelta *sealed;

    create(rig, deletes);
    for (int32_t id = 1; id <= 6; id++)
        change(rig, BEFORE, CHANGE_INSERT, ROW(id, 10 + id, 20 + id));
    rig_commit(rig);
    change(rig, BEFORE, CHANGE_DELETE, ROW(1));
    rig_commit(rig);
    rig_reopen(rig);
    change(rig, BEFORE, CHANGE_UPDATE, ROW(2, CELL_NULL, 32));
    change(rig, BEFORE, CHANGE_INSERT, ROW(7, 17, 27));
    RIG_OK(rig, table_seal(rig->table, &sealed, &rig->err));
    change(rig, BEFORE, CHANGE_DELETE, ROW(3));
    change(rig, BEFORE, CHANGE_INSERT, ROW(8, 18, 28));
    change(rig, BEFORE, CHANGE_INSERT, ROW(9, 19, 29));
    change(rig, BEFORE, CHANGE_DELETE, ROW(9));

    recast(rig, deletes, 5);
    change(rig, AFTER, CHANGE_DELETE, ROW(4));
    change(rig, AFTER, CHANGE_UPDATE, ROW(5, 45, CELL_UNCHANGED, CELL_UNCHANGED));
    commit_delta(rig, sealed);
    rig_commit(rig);
    change(rig, AFTER, CHANGE_UPDATE, ROW(7, 47, 57, 67));
    rig_commit(rig);
    rig_reopen(rig);
    change(rig, AFTER, CHANGE_UPDATE, ROW(8, CELL_UNCHANGED, CELL_UNCHANGED, CELL_NULL));
    rig_commit(rig);
    EXPECT_ROWS(rig, ROW(2, CELL_NULL, 32, 5), ROW(5, 45, 25, 5), ROW(6, 16, 26, 5),
                ROW(7, 47, 57, 67), ROW(8, 18, 28, CELL_NULL));
    assert_int_equal(table_arrangement(rig->table)->partitioning.items[0].field_id, wide_key.id);
}

static void with_position_deletes(void **state)
{
    recast_with(*state, DELETES_POSITION);
}

static void with_vectors(void **state)
{
    recast_with(*state, DELETES_VECTOR);
}

static void with_equality_deletes(void **state)
{
    recast_with(*state, DELETES_EQUALITY);
}

static void with_copy_on_write(void **state)
{
    recast_with(*state, DELETES_COPY_ON_WRITE);
}

static void a_compaction_from_before_is_dropped(void **state)
{
    Rig *rig = *state;
    TableDelta *upkeep;

    rig->options.upkeep_bytes = MIB;
    create(rig, DELETES_POSITION);
    change(rig, BEFORE, CHANGE_INSERT, ROW(1, 1, 1));
    for (int32_t value = 2; value <= 20; value++) {
        change(rig, BEFORE, CHANGE_UPDATE, ROW(1, value, value));
        rig_commit(rig);
    }
    for (table_tend(rig->table); !table_upkeep_has_result(rig->table); clock_sleep_ms(1))
        assert_true(table_upkeep_is_under_way(rig->table) || table_upkeep_has_result(rig->table));
    recast(rig, DELETES_POSITION, 5);
    rig_commit(rig);
    RIG_OK(rig, table_seal_upkeep(rig->table, &upkeep, &rig->err));
    assert_null(upkeep);
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(1, 20, 20, 5));
}

static void an_empty_or_cleared_table_is_not_read(void **state)
{
    Rig *rig = *state;

    create(rig, DELETES_POSITION);
    change(rig, BEFORE, CHANGE_INSERT, ROW(1, 1, 1));
    rig_commit(rig);
    rig_flip_byte(rig_find(rig, "lake/*.parquet").items[0], 10);
    RIG_OK(rig, table_clear(rig->table, &rig->err));
    recast(rig, DELETES_POSITION, 5);
    rig_commit(rig);
    assert_int_equal(rig_find(rig, "lake/*.parquet").count, 1);
    change(rig, AFTER, CHANGE_INSERT, ROW(1, 2, 3, 4));
    rig_commit(rig);
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(1, 2, 3, 4));
}

static void a_large_value_in_little_memory_and_recasts_in_a_row(void **state)
{
    Rig *rig = *state;
    NumberedRow rows[100];
    Field last = added;

    rig->options.work_bytes = 64 * KIB;
    create(rig, DELETES_POSITION);
    for (int32_t i = 0; i < (int32_t)COUNT_OF(rows); i++) {
        change(rig, BEFORE, CHANGE_INSERT, ROW(i + 1, 1, 1));
        rows[i] = ROW(i + 1, CELL_LARGE);
    }
    recast(rig, DELETES_POSITION, CELL_LARGE);
    last.id = 7;
    Recast again = {&FIELDS(wide_key, last), &(Arrangement){0},
                    (FieldSource[]){{.id = 4}, {.id = 6}}, count_misfit, NULL};

    RIG_OK(rig, table_recast(rig->table, &again, &rig->err));
    rig_commit(rig);
    rig_reopen(rig);
    numbered_expect(rig, rows, COUNT_OF(rows));
    assert_int_equal(rig_find(rig, "lake/*.parquet").count, 1);
}

static void values_that_do_not_fit_are_told(void **state)
{
    Rig *rig = *state;
    Field narrow = {"n", {TYPE_DECIMAL, 2, .scale = 0}, .id = 4};
    Schema multiset = {&narrow, 1};
    Recast order = {&multiset, &(Arrangement){0}, &(FieldSource){.id = 2}, count_misfit, NULL};

    create(rig, DELETES_POSITION);
    change(rig, BEFORE, CHANGE_INSERT, ROW(1, 98));
    change(rig, BEFORE, CHANGE_INSERT, ROW(2, 100));
    rig_commit(rig);
    narrow.required = true;
    assert_false(table_recast(rig->table, &order, &rig->err));
    rig_expect_error(rig, ERROR_DECISION, "no value for \"n\"", "");
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(1, 98), ROW(2, 100));
    misfit_count = 0;
    narrow.required = false;
    RIG_OK(rig, table_recast(rig->table, &order, &rig->err));
    change(rig, multiset, CHANGE_DELETE, ROW(98));
    rig_commit(rig);
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(CELL_NULL));
    assert_int_equal(misfit_count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(with_position_deletes),
        RIG_TEST(with_vectors),
        RIG_TEST(with_equality_deletes),
        RIG_TEST(with_copy_on_write),
        RIG_TEST(a_compaction_from_before_is_dropped),
        RIG_TEST(an_empty_or_cleared_table_is_not_read),
        RIG_TEST(a_large_value_in_little_memory_and_recasts_in_a_row),
        RIG_TEST(values_that_do_not_fit_are_told),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
