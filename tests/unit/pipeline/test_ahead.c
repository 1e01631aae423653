#include "base/text.h"
#include "pipeline/ahead.h"
#include "support/assertions.h"

enum {
    CHANGES_MAX = 8
};

/* Each letter is a column that is added. Every round goes through the stored form, as after a
 * crash, and has a position of its own. */
static void assert_recorded(Ahead *ahead, const char *table, int64_t first_number,
                            const char *columns, int64_t now_ms, const char *expected)
{
    static int rounds;
    char *position = text_format("0/%d", ++rounds);
    char *stored = ahead_format(ahead);
    SchemaChanges changes = {0};
    bool is_new[CHANGES_MAX];
    char recorded[CHANGES_MAX + 1] = "";
    Error err;

    ahead->count = 0;
    ASSERT_SUCCEEDS(ahead_parse(stored, ahead, &err));
    for (const char *next = columns; *next != '\0'; next++)
        schema_changes_add(&changes, &(SchemaChange){SCHEMA_COLUMN_ADDED, position,
                                                     .column = (char[]){*next, '\0'}});
    ahead_expire(ahead, now_ms);
    ahead_admit(ahead, table, first_number, &changes, now_ms, is_new);
    for (size_t i = 0; i < changes.count; i++)
        if (is_new[i])
            recorded[strlen(recorded)] = columns[i];
    assert_string_equal(recorded, expected);
    schema_changes_free(&changes);
    free(stored);
    free(position);
}

static void a_replay_records_only_what_is_new(void **state)
{
    Ahead ahead = {0};

    (void)state;
    assert_recorded(&ahead, "t", 0, "ab", 1, "ab");
    assert_recorded(&ahead, "u", 0, "ab", 1, "ab");
    assert_recorded(&ahead, "t", 0, "cba", 1, "c");
    assert_recorded(&ahead, "t", 0, "abca", 1, "a");
    assert_recorded(&ahead, "u", 0, "ab", 1, "");
    free(ahead.items);
}

static void a_change_that_is_made_again_is_recorded_again(void **state)
{
    Ahead ahead = {0};

    (void)state;
    assert_recorded(&ahead, "t", 0, "a", 1, "a");
    assert_recorded(&ahead, "t", 0, "a", 1, "");
    assert_recorded(&ahead, "t", 1, "a", 1, "a");
    assert_int_equal(ahead.count, 1);
    ahead_settle(&ahead, "t", 1);
    assert_int_equal(ahead.count, 1);
    ahead_settle(&ahead, "t", 2);
    assert_int_equal(ahead.count, 0);
    free(ahead.items);
}

static void a_replay_may_come_in_several_rounds(void **state)
{
    Ahead ahead = {0};

    (void)state;
    assert_recorded(&ahead, "t", 0, "ab", 1, "ab");
    assert_recorded(&ahead, "t", 0, "xyb", 1, "xy");
    assert_recorded(&ahead, "t", 3, "a", 1, "");
    assert_recorded(&ahead, "t", 4, "ab", 1, "ab");
    free(ahead.items);
}

static void only_a_record_that_was_passed_over_expires(void **state)
{
    const int64_t late_ms = 5 * (int64_t)AHEAD_LIFE_MS;
    Ahead ahead = {0};

    (void)state;
    assert_recorded(&ahead, "t", 0, "ab", 1, "ab");
    assert_recorded(&ahead, "t", 0, "b", late_ms, "");
    assert_recorded(&ahead, "t", 1, "a", late_ms + AHEAD_LIFE_MS, "a");
    free(ahead.items);
}

static void the_stored_form_is_bounded_and_checked(void **state)
{
    Ahead ahead = {0};
    Error err;

    (void)state;
    for (int64_t i = 0; i <= AHEAD_RECORDS_MAX; i++)
        LIST_PUSH(&ahead, (AheadRecord){UINT64_MAX, UINT64_MAX, i, 0});
    char *stored = ahead_format(&ahead);

    ahead.count = 0;
    ASSERT_SUCCEEDS(ahead_parse(stored, &ahead, &err));
    assert_int_equal(ahead.count, AHEAD_RECORDS_MAX);
    assert_int_equal(ahead.items[0].number, 1);
    assert_int_equal(ahead.items[0].digest, UINT64_MAX);
    ASSERT_FAILS(ahead_parse("{\"version\":2,\"records\":[]}", &ahead, &err), ERROR_DECISION,
                 "newer");
    ASSERT_FAILS(ahead_parse("{\"version\":1,\"records\":[[1,2,3]]}", &ahead, &err), ERROR_DECISION,
                 "damaged");
    free(stored);
    free(ahead.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_records_only_what_is_new),
        cmocka_unit_test(a_change_that_is_made_again_is_recorded_again),
        cmocka_unit_test(a_replay_may_come_in_several_rounds),
        cmocka_unit_test(only_a_record_that_was_passed_over_expires),
        cmocka_unit_test(the_stored_form_is_bounded_and_checked),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
