#include "base/memory.h"
#include "lake/thinning.h"
#include "support/assertions.h"
#include "support/seeded.h"

#define START_MS INT64_C(1800000000123)
#define DAY_MS INT64_C(86400000)

enum {
    ROOM = 1024
};

typedef struct {
    int64_t times_ms[ROOM];
    size_t count;
    size_t most;
} Series;

static void thin(Series *series, int64_t now_ms)
{
    Fate fates[ROOM];
    size_t kept = 0;

    thinning_judge(thinning_rule(now_ms, DAY_MS), series->times_ms, series->count, fates);
    for (size_t i = 0; i < series->count; i++)
        if (fates[i] == FATE_KEPT)
            series->times_ms[kept++] = series->times_ms[i];
    series->count = kept;
}

static void add(Series *series, int64_t time_ms)
{
    assert_true(series->count < ROOM);
    series->times_ms[series->count++] = time_ms;
    series->most = MAX_OF(series->most, series->count);
}

static int64_t in_force(const Series *series, int64_t time_ms)
{
    for (size_t i = series->count; i > 0; i--)
        if (series->times_ms[i - 1] <= time_ms)
            return series->times_ms[i - 1];
    STOP_TEST("nothing is as old as %lld", (long long)time_ms);
}

static void any_rate_levels_off_and_leaves_no_wide_gap(void **state)
{
    static const int64_t intervals_ms[] = {20, 1000, 10000, 600000};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(intervals_ms); i++) {
        int64_t interval_ms = intervals_ms[i];
        int64_t now_ms = START_MS;
        Series series = {0};

        for (int commits = 1; now_ms < START_MS + DAY_MS * 3 / 2; commits++) {
            add(&series, now_ms += interval_ms);
            if (commits % THINNING_BATCH == 0)
                thin(&series, now_ms);
        }
        assert_in_range(series.most, THINNING_UNBROKEN, 220);
        for (size_t back = 0; back < THINNING_UNBROKEN; back++)
            assert_int_equal(series.times_ms[series.count - 1 - back],
                             now_ms - (int64_t)back * interval_ms);
        for (int64_t age_ms = DAY_MS; age_ms > 0; age_ms = age_ms * 9 / 10)
            assert_true(now_ms - in_force(&series, now_ms - age_ms) <=
                        age_ms + age_ms / 3 + interval_ms);
    }
}

static void what_stood_for_long_outlasts_the_burst_that_made_it(void **state)
{
    Series series = {0};
    int64_t later_ms = START_MS + DAY_MS / 2;

    (void)state;
    for (int i = 0; i < 400; i++)
        add(&series, START_MS + i);
    for (int i = 0; i < 400; i++)
        add(&series, later_ms + i);
    thin(&series, later_ms + 400);
    assert_int_equal(in_force(&series, later_ms - 1), START_MS + 399);
    assert_int_equal(series.times_ms[0], START_MS);

    /* It goes by when it was replaced, not by when it was made. */
    thin(&series, later_ms + DAY_MS - 1);
    assert_int_equal(series.times_ms[0], START_MS + 399);
    thin(&series, later_ms + DAY_MS + 399);
    assert_int_equal(series.count, 1);
    assert_int_equal(series.times_ms[0], later_ms + 399);
}

static void wild_times_keep_the_last(void **state)
{
    static const int64_t wild[] = {INT64_MIN, -1, 0, 1, START_MS, START_MS + 5, INT64_MAX};
    uint64_t seed = seeded_start();

    (void)state;
    for (int round = 0; round < 100; round++) {
        Series series = {0};

        for (int i = 0; i < 300; i++)
            add(&series, wild[seeded_draw(&seed, COUNT_OF(wild))]);
        int64_t last = series.times_ms[series.count - 1];

        thin(&series, START_MS);
        assert_in_range(series.count, 1, THINNING_UNBROKEN + 2);
        assert_int_equal(series.times_ms[series.count - 1], last);
    }
}

static void the_horizon_moves_in_steps_and_is_never_early(void **state)
{
    int64_t last_ms = 0;
    int steps = 0;

    (void)state;
    for (int64_t now_ms = START_MS; now_ms < START_MS + DAY_MS; now_ms += 60000) {
        int64_t horizon_ms = thinning_rule_in_steps(now_ms, DAY_MS).horizon_ms;

        assert_in_range(now_ms - horizon_ms, DAY_MS, DAY_MS + DAY_MS / 8);
        steps += horizon_ms != last_ms;
        last_ms = horizon_ms;
    }
    assert_in_range(steps, 8, 9);
    assert_int_equal(thinning_rule_in_steps(START_MS, INT64_MAX).horizon_ms, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_rate_levels_off_and_leaves_no_wide_gap),
        cmocka_unit_test(what_stood_for_long_outlasts_the_burst_that_made_it),
        cmocka_unit_test(wild_times_keep_the_last),
        cmocka_unit_test(the_horizon_moves_in_steps_and_is_never_early),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
