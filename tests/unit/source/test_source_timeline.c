#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "source/postgres/timeline.h"

#define IDENTITY(number) "postgres system=77 timeline=" #number " database=5"

static void a_log_is_continued_up_to_where_it_was_left(void **state)
{
    Arena arena = {0};
    Timeline timeline = timeline_make(&arena, "77", 4, 5);
    Error err;

    (void)state;
    assert_true(timeline_parse_history(&timeline, &arena,
                                       "# note\n1\t0/100\tno target\n\n  3 1/0\n", &err));
    assert_true(timeline_continues(&timeline, IDENTITY(4), "FF/0"));
    assert_true(timeline_continues(&timeline, IDENTITY(1), NULL));
    assert_true(timeline_continues(&timeline, IDENTITY(1), "0/100"));
    assert_false(timeline_continues(&timeline, IDENTITY(1), "0/101"));
    assert_true(timeline_continues(&timeline, IDENTITY(3), "1/0"));
    assert_false(timeline_continues(&timeline, IDENTITY(3), "1/1"));
    assert_false(timeline_continues(&timeline, IDENTITY(3), "junk"));
    assert_false(timeline_continues(&timeline, IDENTITY(2), "0/1"));
    assert_false(timeline_continues(&timeline, IDENTITY(5), "0/1"));
    assert_false(timeline_continues(&timeline, "postgres system=78 timeline=1 database=5", "0/1"));
    assert_false(timeline_continues(&timeline, "postgres system=77 timeline=1 database=6", "0/1"));
    arena_free(&arena);
}

static void an_earlier_switch_cuts_the_older_timelines_short(void **state)
{
    Arena arena = {0};
    Timeline timeline = timeline_make(&arena, "77", 3, 5);
    Error err;

    (void)state;
    assert_true(timeline_parse_history(&timeline, &arena, "1\t0/900\n2\t0/500\n", &err));
    assert_true(timeline_continues(&timeline, IDENTITY(1), "0/500"));
    assert_false(timeline_continues(&timeline, IDENTITY(1), "0/501"));
    arena_free(&arena);
}

static void a_damaged_history_is_refused(void **state)
{
    static const char *const texts[] = {"1",      "x 0/1", "1 0/",         "0 0/1",
                                        "-1 0/1", "4 0/1", "2 0/1\n2 0/2", "2 0/1\n1 0/2"};
    Arena arena = {0};
    Timeline timeline = timeline_make(&arena, "77", 4, 5);
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(timeline_parse_history(&timeline, &arena, texts[i], &err));
        assert_non_null(strstr(err.hint, "00000004.history"));
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_is_continued_up_to_where_it_was_left),
        cmocka_unit_test(an_earlier_switch_cuts_the_older_timelines_short),
        cmocka_unit_test(a_damaged_history_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
