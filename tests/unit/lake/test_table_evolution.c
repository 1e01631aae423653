/* What the model test cannot see of a schema's evolution: ids, the cache, and rivals. */
#include "support/single_commit.h"
#include "unit/lake/numbered_rows.h"

#define FIELDS(...) \
    ((Schema){(Field[]){__VA_ARGS__}, sizeof((Field[]){__VA_ARGS__}) / sizeof(Field)})

static const Field id = {"id", {TYPE_DECIMAL, 5, .scale = 0}, true, true, .id = 1};
static const Field text = {"a", {.kind = TYPE_STRING}, .id = 2};
static const Field number = {"n", {.kind = TYPE_INT}, .id = 3};

static void evolve(Rig *rig, Schema schema)
{
    RIG_OK(rig, table_evolve(rig->table, &schema, &(Arrangement){0}, &rig->err));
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

static void create(Rig *rig)
{
    rig_create(rig, &FIELDS(id, text));
    change(rig, FIELDS(id, text), CHANGE_INSERT, ROW(1, 5));
    rig_commit(rig);
}

static void only_another_schema_makes_a_snapshot(void **state)
{
    Rig *rig = *state;
    Field same = text;

    create(rig);
    int64_t first = table_snapshot_id(rig->table);

    same.origin = 9;
    evolve(rig, FIELDS(id, same));
    rig_commit(rig);
    assert_true(table_snapshot_id(rig->table) == first);
    evolve(rig, FIELDS(id, text, number));
    rig_commit(rig);
    assert_true(table_snapshot_id(rig->table) != first);
    assert_int_equal(table_schema(rig->table)->count, 2);
}

static void no_id_is_given_again_once_a_file_has_it(void **state)
{
    Rig *rig = *state;
    Schema fresh = FIELDS(id, VALUE_FIELD("n", TYPE_INT, .is_list = true));

    create(rig);
    evolve(rig, FIELDS(id, text, number));
    change(rig, FIELDS(id, text, number), CHANGE_INSERT, ROW(2, 6, 7));
    evolve(rig, FIELDS(id));
    rig_commit(rig);
    rig_reopen(rig);
    table_assign_ids(rig->table, &fresh);
    assert_int_equal(fresh.fields[0].id, 1);
    assert_int_equal(fresh.fields[1].id, 4);
    assert_int_equal(fresh.fields[1].element_id, 5);
}

static void ids_end_at_icebergs_limit(void **state)
{
    Rig *rig = *state;
    Field last = number;
    Schema fresh = FIELDS(id, VALUE_FIELD("b", TYPE_INT));

    create(rig);
    last.id = 2147483447;
    evolve(rig, FIELDS(id, last));
    table_assign_ids(rig->table, &fresh);
    assert_false(table_evolve(rig->table, &fresh, &(Arrangement){0}, &rig->err));
    rig_expect_error(rig, ERROR_DECISION, "field ids", "copies it anew");
}

static bool has_run(Rig *rig, const char *path)
{
    RigPaths runs = rig_find(rig, "cache/*.run");

    for (size_t i = 0; i < runs.count; i++)
        if (strcmp(runs.items[i], path) == 0)
            return true;
    return false;
}

static void the_index_stays_unless_keys_are_spelled_anew(void **state)
{
    Rig *rig = *state;
    Field key = id;

    create(rig);
    const char *run = rig_find(rig, "cache/*.run").items[0];

    key.name = "k";
    key.type.precision = 9;
    evolve(rig, FIELDS(key, number));
    rig_commit(rig);
    rig_reopen(rig);
    change(rig, FIELDS(key, number), CHANGE_INSERT, ROW(2, 6));
    change(rig, FIELDS(key, number), CHANGE_UPDATE, ROW(2, 7));
    assert_true(has_run(rig, run));

    key.type.precision = 10;
    evolve(rig, FIELDS(key, number));
    change(rig, FIELDS(key, number), CHANGE_UPDATE, ROW(1, CELL_UNCHANGED));
    assert_false(has_run(rig, run));
    rig_commit(rig);
    rig_reopen(rig);
    EXPECT_ROWS(rig, ROW(1, CELL_NULL), ROW(2, 7));
}

/* The rig's table becomes the second opening. */
static Table *open_again(Rig *rig)
{
    Table *first = rig->table;

    RIG_OK(rig, lake_open_table(rig->lake, RIG_TABLE, TABLE_OWNED, &rig->table, &rig->err));
    return first;
}

static void a_rival_that_changes_the_columns_is_not_taken_for_another_engine(void **state)
{
    Rig *rig = *state;

    create(rig);
    Table *fenced = open_again(rig);
    Table *standby = open_again(rig);
    Table *taker = open_again(rig);

    evolve(rig, FIELDS(id, number));
    rig_commit(rig);
    assert_false(commit_to_table(rig->lake, fenced, NULL, &(StampUpdate){0}, &rig->err));
    rig_expect_error(rig, ERROR_DECISION, "another process has claimed", "");
    assert_false(table_claim(standby, &rig->err));
    rig_expect_error(rig, ERROR_RETRY, "another process has just written", "");
    assert_false(table_take_over(taker, (Properties){0}, &rig->err));
    rig_expect_error(rig, ERROR_RETRY, "has just changed the columns", "");
    table_close(fenced);
    table_close(standby);
    table_close(taker);
}

static void the_rows_may_be_several_schemas_ahead(void **state)
{
    Rig *rig = *state;
    Schema schemas[] = {FIELDS(id, text, number), FIELDS(id, number), FIELDS(id)};
    NumberedRow rows[] = {ROW(1, 5, CELL_NULL), ROW(1, CELL_NULL), ROW(1)};
    TableDelta *deltas[COUNT_OF(schemas)];

    create(rig);
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        evolve(rig, schemas[i]);
        RIG_OK(rig, table_seal(rig->table, &deltas[i], &rig->err));
    }
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        RIG_OK(rig,
               commit_to_table(rig->lake, rig->table, deltas[i], &(StampUpdate){0}, &rig->err));
        table_delta_free(deltas[i]);
        numbered_expect_as(rig, &schemas[i], &rows[i], 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(only_another_schema_makes_a_snapshot),
        RIG_TEST(no_id_is_given_again_once_a_file_has_it),
        RIG_TEST(ids_end_at_icebergs_limit),
        RIG_TEST(the_index_stays_unless_keys_are_spelled_anew),
        RIG_TEST(a_rival_that_changes_the_columns_is_not_taken_for_another_engine),
        RIG_TEST(the_rows_may_be_several_schemas_ahead),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
