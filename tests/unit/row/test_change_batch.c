#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "row/changes.h"

static Field fields[] = {
    {.name = "id", .type = {.kind = TYPE_INT}, .is_key = true},
    {.name = "note", .type = {.kind = TYPE_STRING}},
};
static const Schema schema = {fields, COUNT_OF(fields)};

static void add_row(ChangeBatch *changes, const char *mark, ChangeKind kind, int32_t id)
{
    changes_mark(changes, slice_of_text(mark), (ChangeCommit){7, 8});
    column_append_int32(&changes->rows.columns[0], id);
    column_append_bytes(&changes->rows.columns[1], slice_of_text(mark));
    changes_end_row(changes, kind);
}

static void each_row_finds_its_transaction(void **state)
{
    (void)state;
    ChangeBatch changes;

    changes_init(&changes, &schema);
    add_row(&changes, "a", CHANGE_INSERT, 1);
    add_row(&changes, "a", CHANGE_UPDATE, 1);
    changes_mark(&changes, slice_of_text("empty"), (ChangeCommit){7, 8});
    add_row(&changes, "b", CHANGE_DELETE, 1);
    add_row(&changes, "c", CHANGE_INSERT, 2);
    changes_mark(&changes, slice_of_text("open"), (ChangeCommit){7, 8});

    assert_int_equal(changes.marks.count, 5);
    for (size_t row = 0; row < changes.rows.count; row++)
        assert_true(slice_equal(changes_mark_of(&changes, row),
                                column_bytes(&changes.rows.columns[1], row)));
    assert_int_equal(changes_mark_start(&changes, 1), 2);
    assert_int_equal(changes_mark_start(&changes, 2), 2);
    assert_int_equal(changes_mark_start(&changes, 5), 4);
    assert_int_equal(changes_kind(&changes, 2), CHANGE_DELETE);
    changes_free(&changes);
}

static void a_truncate_is_a_row_of_nulls(void **state)
{
    (void)state;
    ChangeBatch changes = {0};

    changes_free(&changes);
    changes_init(&changes, &schema);
    assert_int_equal(changes_size(&changes), 0);
    changes_append_truncate(&changes);
    assert_int_equal(changes_kind(&changes, 0), CHANGE_TRUNCATE);
    assert_int_equal(column_state(&changes.rows.columns[0], 0), VALUE_NULL);
    assert_int_equal(column_state(&changes.rows.columns[1], 0), VALUE_NULL);
    assert_int_equal(changes_size(&changes), 1 + 2 * (1 + 4));
    changes_free(&changes);
}

static void a_batch_takes_rows_from_another_and_can_be_cleared(void **state)
{
    (void)state;
    ChangeBatch changes;
    Batch batch;

    changes_init(&changes, &schema);
    batch_init(&batch, &schema);
    add_row(&changes, "a", CHANGE_INSERT, 1);
    add_row(&changes, "bb", CHANGE_INSERT, 2);
    batch_append_from(&batch, &changes.rows, 1);
    changes_free(&changes);

    assert_int_equal(batch.count, 1);
    assert_int_equal(column_int32(&batch.columns[0], 0), 2);
    assert_true(slice_is(column_bytes(&batch.columns[1], 0), "bb"));
    batch_clear(&batch);
    assert_true(batch.count == 0 && batch_size(&batch) == 0);
    batch_free(&batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_finds_its_transaction),
        cmocka_unit_test(a_truncate_is_a_row_of_nulls),
        cmocka_unit_test(a_batch_takes_rows_from_another_and_can_be_cleared),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
