#include "source/mysql/binlog/dump.h"
#include "source/mysql_position.h"
#include "support/assertions.h"
#include "support/seeded.h"

#include "row/hex.h"

#define ONE "3e11fa47-71ca-11e1-9e33-c80aa9429562"
#define OTHER "00000000-0000-0000-0000-00000000000a"

static void expect_merge(const char *a, const char *b, const char *expected)
{
    char *merged = my_merge(a, b);

    assert_string_equal(merged, expected);
    free(merged);
}

static void positions_are_written_as_servers_write_them(void **state)
{
    (void)state;
    static const char *const texts[][2] = {
        {ONE ":60:1-57,\n" OTHER ":3", OTHER ":3," ONE ":1-57:60"},
        {ONE ":Red:2:1:_b:7, " ONE ":4-5:5-9", ONE ":4-9:_b:7:red:1-2"},
        {"3E11FA4771CA11E19E33C80AA9429562:9223372036854775806", ONE ":9223372036854775806"},
        {"2-7-9, 0-1-18446744073709551615,2-8-3", "0-1-18446744073709551615,2-7-9"},
        {"my log:a.000012:5000000000", "my log:a.000012:5000000000"},
        {"463267587686400003", "463267587686400003"},
        {"\n", "none"},
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        expect_merge("none", texts[i][0], texts[i][1]);
}

static void anything_else_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "",           ONE,          ONE ":",
        ONE ":0",     ONE ":5-4",   ONE ":1,",
        ONE ":tag",   ONE ":a:b:1", ONE ":abcdefghijklmnopqrstuvwxyz0123456:1",
        "0-1",        "0-1-2-3",    ONE ":9223372036854775807",
        "binlog:4",   "binlog.1",   "4294967296-1-1",
        "binlog.x:4", "\xff.1:4",   "18446744073709551616",
        "0/16B3748",  "0-1-2'",     "0-1-2," ONE ":1",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (my_is_position(texts[i]))
            STOP_TEST("\"%s\" was taken", texts[i]);
}

static void files_are_in_the_order_of_their_numbers(void **state)
{
    (void)state;
    assert_true(my_covers("b.1000000:4", "b.999999:5000000000"));
    assert_false(my_covers("b.999999:5000000000", "b.1000000:4"));
    assert_false(my_covers("c.000002:4", "b.000001:4") || my_covers("b.000001:4", "c.000002:4"));
    assert_int_equal(my_distance("b.1:100", "b.1:5000000100"), 5000000000);
    assert_true(my_distance("b.1:5000000100", "b.2:4") < my_distance("b.1:100", "b.2:4"));
}

static void kinds_do_not_compare(void **state)
{
    (void)state;
    static const char *const texts[] = {ONE ":1", "0-1-1", "b.1:4", "7"};

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_true(my_covers(texts[i], "none") && !my_covers("none", texts[i]));
        expect_merge(texts[i], "none", texts[i]);
        for (size_t k = 0; k < COUNT_OF(texts); k++) {
            assert_int_equal(my_covers(texts[i], texts[k]), i == k);
            expect_merge(texts[i], texts[k], texts[k]);
        }
    }
}

static void each_domain_keeps_its_latest(void **state)
{
    (void)state;
    expect_merge("0-1-57,2-7-9", "1-1-1,2-8-10,0-2-3", "0-1-57,1-1-1,2-8-10");
    assert_true(my_covers("0-2-58,2-7-9", "0-1-57"));
    assert_false(my_covers("0-1-57", "0-1-57,2-7-9"));
}

/* The model of a set has a bit for each of these numbers, of each writer. */
enum {
    NUMBERS = 12,
    WRITERS = 4,
};

static uint64_t draw_set(uint64_t *seed, MyPosition *out)
{
    static const char *const writers[WRITERS] = {ONE, ONE ":a", ONE ":b", OTHER ":a"};
    Buffer text = {0};
    uint64_t bits = 0;

    for (size_t left = seeded_draw(seed, 8); left > 0; left--) {
        uint32_t writer = seeded_draw(seed, WRITERS);
        uint32_t first = seeded_draw(seed, NUMBERS);
        uint32_t last = first + seeded_draw(seed, seeded_draw(seed, NUMBERS - first) + 1);

        buffer_printf(&text, "%s:%u-%u%s", writers[writer], first + 1, last + 1,
                      left > 1 ? "," : "");
        for (uint32_t number = first; number <= last; number++)
            bits |= UINT64_C(1) << (writer * NUMBERS + number);
    }
    assert_true(my_position_parse(out, buffer_text(&text)));
    buffer_free(&text);
    return bits;
}

static void sets_of_gtids_behave_as_sets_of_bits(void **state)
{
    (void)state;
    uint64_t seed = seeded_start();
    MyPosition sum = {0};
    MyPosition more = {0};
    MyPosition reread = {0};

    for (int round = 0; round < 1000; round++) {
        uint64_t sum_bits = draw_set(&seed, &sum);

        for (int step = 0; step < 10; step++) {
            uint64_t bits = draw_set(&seed, &more);

            assert_int_equal(my_position_covers(&sum, &more), (bits & ~sum_bits) == 0);
            assert_int_equal(my_position_covers(&more, &sum), (sum_bits & ~bits) == 0);
            assert_int_equal(my_position_distance(&sum, &more),
                             KIB * (size_t)__builtin_popcountll(bits & ~sum_bits));
            my_position_add(&sum, &more);
            sum_bits |= bits;
            char *text = my_position_text(&sum);

            assert_true(my_position_parse(&reread, text));
            assert_int_equal(reread.intervals.count, sum.intervals.count);
            assert_true(my_position_covers(&reread, &sum) && my_position_covers(&sum, &reread));
            free(text);
        }
    }
    my_position_free(&sum);
    my_position_free(&more);
    my_position_free(&reread);
}

static void expect_encoding(const char *text, const char *expected)
{
    MyPosition position = {0};
    Buffer bytes = {0};
    Buffer digits = {0};

    assert_true(my_position_parse(&position, text));
    binlog_dump_encode_gtids(&position, &bytes);
    hex_append(&digits, buffer_slice(&bytes));
    assert_string_equal(buffer_text(&digits), expected);
    my_position_free(&position);
    buffer_free(&bytes);
    buffer_free(&digits);
}

#define RAW "3e11fa4771ca11e19e33c80aa9429562"
#define WORD(byte) #byte "00000000000000"

static void a_request_has_tags_only_if_the_set_has(void **state)
{
    (void)state;
    expect_encoding("none", WORD(00));
    expect_encoding(ONE ":1-3:5", WORD(01) RAW WORD(02) WORD(01) WORD(04) WORD(05) WORD(06));
    expect_encoding(ONE ":1:ab:7", "0102000000000001" RAW "00" WORD(01) WORD(01) WORD(02) RAW
                    "046162" WORD(01) WORD(07) WORD(08));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_are_written_as_servers_write_them),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(files_are_in_the_order_of_their_numbers),
        cmocka_unit_test(kinds_do_not_compare),
        cmocka_unit_test(each_domain_keeps_its_latest),
        cmocka_unit_test(sets_of_gtids_behave_as_sets_of_bits),
        cmocka_unit_test(a_request_has_tags_only_if_the_set_has),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
