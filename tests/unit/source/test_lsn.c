#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "source/lsn.h"

static void expect_both_ways(const char *text, Lsn expected)
{
    char printed[LSN_TEXT_SIZE];
    Lsn lsn = 1;

    assert_true(lsn_parse(text, &lsn));
    assert_int_equal(lsn, expected);
    assert_string_equal(lsn_format(lsn, printed), text);
}

static void positions_are_written_as_postgres_writes_them(void **state)
{
    (void)state;
    Lsn lsn = 0;

    expect_both_ways("0/0", 0);
    expect_both_ways("0/16B3748", 0x16B3748);
    expect_both_ways("A/1", 0xA00000001);
    expect_both_ways("FFFFFFFF/FFFFFFFF", UINT64_MAX);
    assert_true(lsn_parse("0a/0000000b", &lsn));
    assert_int_equal(lsn, 0xA0000000B);
}

static void anything_else_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",      "1",           "/",          "1/",   "/1",
                                        "1/2/3", " 1/2",        "1/2 ",       "-1/2", "0x1/2",
                                        "1/G",   "100000000/0", "0/100000000"};
    Lsn lsn;

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(lsn_parse(texts[i], &lsn));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_are_written_as_postgres_writes_them),
        cmocka_unit_test(anything_else_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
