#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "source/postgres/witness.h"

static const Witness witness = {.commit_start = 500, .xid = 77, .commit_time = 123456};

static void text_that_is_no_witness_asks_for_nothing(void **state)
{
    static const char *const texts[] = {NULL, "", "1f4", "1f4 4d 1e240 ", "junk", "fff 4d 1e240"};
    char text[WITNESS_TEXT_SIZE];

    (void)state;
    assert_string_equal(witness_format(witness, text), "1f4 4d 1e240");
    assert_int_equal(witness_parse(text, 900).commit_time, witness.commit_time);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(recheck_plan(witness_parse(texts[i], 900), 100, 900).is_open);
}

static void the_witness_alone_must_come_before_the_position(void **state)
{
    Recheck behind = recheck_plan(witness, 100, 900);
    Recheck recheck = behind;
    Error err;

    (void)state;
    assert_int_equal(behind.from, 500);
    assert_true(recheck_progress(&recheck, 899, &err));
    assert_true(recheck_transaction(&recheck, witness, &err));
    assert_true(recheck.is_open);
    assert_false(recheck_transaction(&recheck, (Witness){899, 78, 1}, &err));
    assert_true(recheck_transaction(&recheck, (Witness){900, 78, 1}, &err));
    assert_false(recheck.is_open);

    assert_false(recheck_transaction(&behind, (Witness){500, 77, 123457}, &err));
    assert_false(recheck_transaction(&behind, (Witness){900, 78, 1}, &err));
    assert_false(recheck_progress(&behind, 900, &err));
    assert_int_equal(err.kind, ERROR_GAP);
}

static void a_slot_past_the_witness_must_have_nothing_before_the_position(void **state)
{
    Recheck recheck = recheck_plan(witness, 600, 900);
    Error err;

    (void)state;
    assert_int_equal(recheck.from, 600);
    assert_false(recheck_transaction(&recheck, (Witness){700, 78, 1}, &err));
    assert_true(recheck_progress(&recheck, 900, &err));
    assert_false(recheck.is_open);
    assert_false(recheck_plan(witness, 900, 900).is_open);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_that_is_no_witness_asks_for_nothing),
        cmocka_unit_test(the_witness_alone_must_come_before_the_position),
        cmocka_unit_test(a_slot_past_the_witness_must_have_nothing_before_the_position),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
