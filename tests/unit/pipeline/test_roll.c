#include "pipeline/roll.h"
#include "support/assertions.h"

static void entries_of_one_name_become_one(void **state)
{
    char position[] = "0/7";
    const RollEntry entries[] = {
        {"s.b", {"s", "b"}, .is_behind = true, .parked.ticket.token = 3},
        {"t.a", {"t", "a"}, {position, 5}, .is_behind = false},
        {"s.b", {"s", "b"}, {position, 9}, .is_behind = false},
        {"s.a", {"s", "a"}, .is_behind = true},
        {"s.b", {"s", "b"}, .is_behind = false},
    };
    Roll roll = {0};

    (void)state;
    roll_sort(&roll);
    assert_null(roll_find(&roll, entries[0].name));
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        LIST_PUSH(&roll.entries, entries[i]);
    roll_sort(&roll);
    const RollEntry *merged = roll_find(&roll, (TableName){"s", "b"});

    assert_int_equal(roll.entries.count, 3);
    assert_true(merged->is_behind);
    assert_int_equal(merged->parked.ticket.token, 3);
    assert_int_equal(merged->recorded.snapshot_id, 9);
    assert_false(roll_find(&roll, (TableName){"t", "a"})->is_behind);
    assert_null(roll_find(&roll, (TableName){"s", "a"})->recorded.position);
    assert_null(roll_find(&roll, (TableName){"t", "b"}));
    roll_free(&roll);
}

static void the_note_has_just_those_that_are_behind(void **state)
{
    Roll roll = {0};
    Roll read = {0};
    Error err;

    (void)state;
    LIST_PUSH(&roll.entries, (RollEntry){"s.current", {"s", "current"}, .is_behind = false});
    assert_null(roll_format_behind(&roll, &roll.arena));
    ASSERT_SUCCEEDS(roll_parse_behind(&read, NULL, &err));

    LIST_PUSH(&roll.entries, (RollEntry){"S.a\"é", {"s", "a.b"}, .is_behind = true});
    const char *note = roll_format_behind(&roll, &roll.arena);

    assert_string_equal(note, "{\"version\":1,\"tables\":[{\"table\":\"S.a\\\"é\","
                              "\"namespace\":\"s\",\"name\":\"a.b\"}]}");
    ASSERT_SUCCEEDS(roll_parse_behind(&read, note, &err));
    roll_free(&roll);
    assert_int_equal(read.entries.count, 1);
    assert_string_equal(roll_find(&read, (TableName){"s", "a.b"})->label, "S.a\"é");
    assert_true(read.entries.items[0].is_behind);
    roll_free(&read);
}

/* To take it as empty would let those tables go on across their gap. */
static void a_damaged_note_is_an_error(void **state)
{
    static const char *const notes[] = {
        "",
        "[]",
        "{\"version\":1}",
        "{\"version\":2,\"tables\":[]}",
        "{\"version\":1,\"tables\":{}}",
        "{\"version\":1,\"tables\":[7]}",
        "{\"version\":1,\"tables\":[{\"table\":\"s.a\",\"namespace\":\"s\"}]}",
        "{\"version\":1,\"tables\":[{\"table\":\"s.a\",\"namespace\":\"s\",\"name\":null}]}",
    };
    Roll roll = {0};
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        ASSERT_FAILS(roll_parse_behind(&roll, notes[i], &err), ERROR_DECISION, "is damaged");
    roll_free(&roll);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_of_one_name_become_one),
        cmocka_unit_test(the_note_has_just_those_that_are_behind),
        cmocka_unit_test(a_damaged_note_is_an_error),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
