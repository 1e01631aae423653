#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

#include "row/column.h"

enum {
    STEPS = 2000,
    ROWS_MAX = 40,
};

static const char *const types[] = {
    "int",          "string",          "list<int>",
    "list<string>", "list<list<int>>", "struct<a: string, b: list<struct<c: int>>>",
};

/* The same `number` always gives the same value. */
static void append_numbered(Column *column, int32_t number)
{
    if (number % 5 == 0) {
        column_append_absent(column, number % 2 ? VALUE_NULL : VALUE_UNCHANGED);
    } else if (column->type.is_list) {
        for (int32_t i = 0; i < number % 4; i++)
            append_numbered(column->elements, number / 4 + i);
        column_end_value(column);
    } else if (column->members != NULL) {
        for (int32_t i = number % 2; i < (int32_t)column->member_count; i++)
            append_numbered(&column->members[i], number / 2 + i);
        column_end_struct(column);
    } else if (column->type.kind == TYPE_INT) {
        column_append_int32(column, number);
    } else {
        column_append_bytes(column, slice_make(&number, (size_t)number % 4));
    }
}

static void expect_same(const Column *found, const Column *expected)
{
    assert_int_equal(found->count, expected->count);
    assert_int_equal(found->absent_count, expected->absent_count);
    assert_true(slice_equal(buffer_slice(&found->states), buffer_slice(&expected->states)));
    assert_true(slice_equal(buffer_slice(&found->values), buffer_slice(&expected->values)));
    assert_true(slice_equal(buffer_slice(&found->ends), buffer_slice(&expected->ends)));
    if (found->type.is_list)
        expect_same(found->elements, expected->elements);
    for (size_t i = 0; i < found->member_count; i++) {
        assert_int_equal(found->members[i].count, found->count);
        expect_same(&found->members[i], &expected->members[i]);
    }
}

static void an_absent_number_takes_its_place_as_zeroes(void **state)
{
    (void)state;
    Column column;

    column_init(&column, (Type){.kind = TYPE_LONG});
    column_append_absent(&column, VALUE_UNCHANGED);
    column_append_int64(&column, INT64_MIN);
    assert_int_equal(column_state(&column, 0), VALUE_UNCHANGED);
    assert_true(column_int64(&column, 0) == 0 && column_int64(&column, 1) == INT64_MIN);
    assert_int_equal(column.absent_count, 1);
    assert_int_equal(column_size(&column), 2 * (1 + 8));
    column_free(&column);
}

static void empty_and_null_are_distinct(void **state)
{
    (void)state;
    Column column;

    column_init(&column, (Type){.kind = TYPE_STRING, .is_list = true});
    column_end_value(&column);
    column_append_absent(&column, VALUE_NULL);
    column_append_bytes(column.elements, (Slice){0});
    column_append_absent(column.elements, VALUE_NULL);
    column_append_bytes(column.elements, slice_of_text("ab"));
    column_end_value(&column);

    assert_memory_equal(column.states.data, "\0\1\0", 3);
    assert_true(column_end(&column, 0) == 0 && column_start(&column, 2) == 0 &&
                column_end(&column, 2) == 3);
    assert_memory_equal(column.elements->states.data, "\0\1\0", 3);
    assert_true(slice_is(column_bytes(column.elements, 0), ""));
    assert_true(slice_is(column_bytes(column.elements, 2), "ab"));
    assert_int_equal(column_size(&column), 6 * (1 + 4) + 2);
    column_free(&column);
}

static void expect_rows(const Column *column, const int32_t *numbers)
{
    Column fresh;
    Column copy;

    column_init(&fresh, column->type);
    column_init(&copy, column->type);
    for (size_t row = 0; row < column->count; row++) {
        append_numbered(&fresh, numbers[row]);
        column_append_from(&copy, column, row);
    }
    expect_same(column, &fresh);
    expect_same(&copy, &fresh);
    column_free(&fresh);
    column_free(&copy);
}

static void cut_or_copied_columns_equal_those_built_afresh(void **state)
{
    (void)state;
    unsigned short seed[3] = {1};
    int32_t numbers[ROWS_MAX] = {0};

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        Arena arena = {0};
        Column column;
        Type type;
        Error err;

        assert_true(type_parse_nested(types[i], &arena, &type, &err));
        column_init(&column, type);
        arena_free(&arena);
        for (int step = 0; step < STEPS; step++) {
            int32_t number = (int32_t)nrand48(seed);

            if (column.count == ROWS_MAX || number % 11 == 0) {
                column_truncate(&column, (size_t)nrand48(seed) % (column.count + 1));
            } else {
                numbers[column.count] = number;
                append_numbered(&column, number);
            }
            expect_rows(&column, numbers);
        }
        column_free(&column);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_absent_number_takes_its_place_as_zeroes),
        cmocka_unit_test(empty_and_null_are_distinct),
        cmocka_unit_test(cut_or_copied_columns_equal_those_built_afresh),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
