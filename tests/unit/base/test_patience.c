#include "base/clock.h"
#include "base/errand.h"
#include "base/patience.h"
#include "base/pool.h"
#include "support/assertions.h"

enum {
    MINUTE_MS = 60000
};

static void it_is_endless_until_we_are_in_a_hurry(void **state)
{
    Patience patience = {0};

    (void)state;
    assert_true(patience_allows(&patience, INT64_MAX, false));
    patience_hurry(&patience);
    assert_true(patience_allows(&patience, 1000, true));
    assert_false(patience_allows(&patience, MINUTE_MS, true));
    assert_false(patience_allows(&patience, 0, true));
    assert_false(patience.has_passed_limit);
    patience_renew(&patience);
    assert_true(patience_allows(&patience, MINUTE_MS, true));
}

static void a_request_to_stop_is_a_hurry_that_lasts(void **state)
{
    Flag stop;
    Patience patience = {.stop = &stop};
    Error err;

    (void)state;
    ASSERT_SUCCEEDS(flag_init(&stop, &err));
    flag_raise(&stop);
    patience_renew(&patience);
    assert_false(patience_allows(&patience, MINUTE_MS, true));
    flag_destroy(&stop);
}

static void a_service_that_never_answered_gets_less(void **state)
{
    Patience patience = {.limit_ms = MINUTE_MS};

    (void)state;
    assert_true(patience_allows(&patience, MINUTE_MS / 2, true));
    assert_false(patience_allows(&patience, MINUTE_MS / 2, false));
    patience_renew(&patience);
    assert_true(patience.has_passed_limit);
}

/* It takes long enough for the pool's threads to get some of the items. */
static bool expect_refusal(void *patience, size_t item, Error *err)
{
    clock_sleep_ms(5);
    return !patience_allows(patience, 0, true) || error_set(err, ERROR_FATAL, "%zu went on", item);
}

static void an_errand_that_is_over_ends_only_its_own_calls(void **state)
{
    Patience patience = {0};
    Pool *pool = pool_create("test", 3);
    Errand errand = {.deadline_ms = clock_monotonic_ms() + MINUTE_MS};
    Error err;

    (void)state;
    errand_switch(&errand);
    assert_true(patience_allows(&patience, 0, true));
    errand.deadline_ms -= MINUTE_MS;
    ASSERT_SUCCEEDS(pool_for_each(pool, 12, expect_refusal, &patience, &err));
    errand_switch(NULL);
    assert_true(patience_allows(&patience, 0, true));
    pool_free(pool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_endless_until_we_are_in_a_hurry),
        cmocka_unit_test(a_request_to_stop_is_a_hurry_that_lasts),
        cmocka_unit_test(a_service_that_never_answered_gets_less),
        cmocka_unit_test(an_errand_that_is_over_ends_only_its_own_calls),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
