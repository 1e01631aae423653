#include "support/assertions.h"

#include "base/arena.h"
#include "query/functions/numeric.h"

enum {
    TRIALS = 20000,
    DIGITS_MAX = 24, /* on each side of the point, so that both forms and their border are met */
};

static Arena arena;

/* The result, or the SQLSTATE. */
static const char *outcome(bool is_done, Buffer *out, const SqlError *err)
{
    const char *text = arena_text(&arena, is_done ? buffer_text(out) : err->state);

    buffer_free(out);
    return text;
}

static const char *unary(NumericUnary *function, const char *a)
{
    Buffer out = {0};
    SqlError err;

    return outcome(function(slice_of_text(a), &out, &err), &out, &err);
}

static const char *binary(NumericBinary *function, const char *a, const char *b)
{
    Buffer out = {0};
    SqlError err;

    return outcome(function(slice_of_text(a), slice_of_text(b), &out, &err), &out, &err);
}

static const char *rounded(const char *a, int scale, Rounding rounding)
{
    Buffer out = {0};
    SqlError err;

    return outcome(numeric_round(slice_of_text(a), scale, rounding, &out, &err), &out, &err);
}

static const char *fitted(const char *a, int precision, int scale)
{
    Buffer out = {0};
    SqlError err;

    return outcome(numeric_fit(slice_of_text(a), precision, scale, &out, &err), &out, &err);
}

static int compare_keys(const char *a, const char *b)
{
    Buffer keys[2] = {0};
    SqlError err;

    assert_true(numeric_key(slice_of_text(a), &keys[0], &err));
    assert_true(numeric_key(slice_of_text(b), &keys[1], &err));
    int order = slice_compare(buffer_slice(&keys[0]), buffer_slice(&keys[1]));

    buffer_free(&keys[0]);
    buffer_free(&keys[1]);
    return (order > 0) - (order < 0);
}

static const char *random_number(unsigned short seed[3])
{
    const char *digits = (const char *[]){"0123456789", "09", "0001", "59"}[nrand48(seed) % 4];
    long whole = nrand48(seed) % (1 + nrand48(seed) % DIGITS_MAX) + 1;
    long size = whole + nrand48(seed) % (1 + nrand48(seed) % DIGITS_MAX);
    Buffer text = {0};

    buffer_append_text(&text, nrand48(seed) % 2 ? "-" : "");
    for (long at = 0; at < size; at++)
        buffer_printf(&text, "%s%c", at == whole ? "." : "",
                      digits[(size_t)nrand48(seed) % strlen(digits)]);
    return outcome(true, &text, NULL);
}

/* An exponent keeps a number from the 128-bit path. */
static const char *in_full(const char *number)
{
    return arena_printf(&arena, "%se0", number);
}

static void input_is_what_postgres_takes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {" +01.50 ", "1.50"},
        {"-0.0", "0.0"},
        {".5", "0.5"},
        {"5.", "5"},
        {"1.5e3", "1500"},
        {"1.50e-2", "0.0150"},
        {"nan", "NaN"},
        {"-INF", "-Infinity"},
        {"0e999999", "0"},
        {"", "22P02"},
        {".", "22P02"},
        {"-", "22P02"},
        {"1e", "22P02"},
        {"1.2.3", "22P02"},
        {"-nan", "22P02"},
        {"1 2", "22P02"},
        {"1e131072", "22003"},
        {"1e-16384", "22003"},
        {"1e99999999999999999999", "22003"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(unary(numeric_normalize, cases[i][0]), cases[i][1]);
}

static void results_stop_at_the_limits(void **state)
{
    (void)state;
    assert_int_equal(strlen(binary(numeric_multiply, "1e131070", "10")), NUMBER_WHOLE_DIGITS_MAX);
    assert_string_equal(binary(numeric_multiply, "1e131071", "10"), "22003");
    assert_int_equal(strlen(binary(numeric_multiply, "1e-16383", "0.1")), NUMBER_SCALE_MAX + 2);
    assert_int_equal(strlen(binary(numeric_divide, "1e-2000", "3")), NUMBER_CHOSEN_SCALE_MAX + 2);
    assert_string_equal(binary(numeric_power, "10", "2147483647"), "22003");
    assert_string_equal(unary(numeric_exp, "1e100"), "22003");
}

static void a_quotient_has_at_least_sixteen_digits(void **state)
{
    (void)state;
    assert_string_equal(binary(numeric_divide, "1", "3"), "0.33333333333333333333");
    assert_string_equal(binary(numeric_divide, "10", "4"), "2.5000000000000000");
    assert_string_equal(binary(numeric_divide, "-200000", "3"), "-66666.666666666667");
    assert_string_equal(binary(numeric_divide, "0", "0"), "22012");
}

static void a_cast_rounds_and_then_checks(void **state)
{
    (void)state;
    assert_string_equal(fitted("99.994", 4, 2), "99.99");
    assert_string_equal(fitted("-99.995", 4, 2), "22003");
    assert_string_equal(fitted("1250", 2, -2), "1300");
    assert_string_equal(fitted("0.00994", 2, 4), "0.0099");
    assert_string_equal(fitted("0.01", 2, 4), "22003");
    assert_string_equal(fitted("NaN", 1, 0), "NaN");
    assert_string_equal(fitted("Infinity", 1, 0), "22003");
}

static void both_forms_give_the_same(void **state)
{
    (void)state;
    NumericBinary *const operations[] = {numeric_add, numeric_subtract, numeric_multiply,
                                         numeric_divide};
    unsigned short seed[3] = {1, 2, 3};

    for (int trial = 0; trial < TRIALS; trial++, arena_reset(&arena)) {
        const char *a = random_number(seed);
        const char *b = random_number(seed);
        int scale = (int)(nrand48(seed) % 45);

        for (size_t i = 0; i < COUNT_OF(operations); i++)
            assert_string_equal(binary(operations[i], a, b), binary(operations[i], in_full(a), b));
        for (Rounding how = ROUND_NEAREST; how <= ROUND_UP; how++)
            assert_string_equal(rounded(a, scale, how), rounded(in_full(a), scale, how));
    }
}

static void keys_sort_as_differences_say(void **state)
{
    (void)state;
    static const char *const rising[] = {"-Infinity", "-1e131071", "-1e-16383", "0",
                                         "1e-16383",  "1e131071",  "Infinity",  "NaN"};
    unsigned short seed[3] = {4, 5, 6};

    for (size_t i = 1; i < COUNT_OF(rising); i++)
        assert_int_equal(compare_keys(rising[i - 1], rising[i]), -1);
    for (int trial = 0; trial < TRIALS; trial++, arena_reset(&arena)) {
        const char *a = random_number(seed);
        const char *b = trial % 2 ? random_number(seed)
                                  : rounded(a, (int)(nrand48(seed) % DIGITS_MAX), ROUND_UP);
        const char *gap = unary(numeric_trim_scale, binary(numeric_subtract, a, b));

        assert_int_equal(compare_keys(a, b), gap[0] == '-' ? -1 : strcmp(gap, "0") != 0);
    }
}

static void a_sum_of_parts_is_the_sum_of_all(void **state)
{
    (void)state;
    unsigned short seed[3] = {7, 8, 9};

    for (int trial = 0; trial < TRIALS / 10; trial++, arena_reset(&arena)) {
        NumericSum parts[2] = {0};
        const char *expected = "0";
        Buffer out = {0};
        SqlError err;

        for (long left = nrand48(seed) % 20; left > 0; left--) {
            const char *next = random_number(seed);

            expected = binary(numeric_add, in_full(expected), next);
            assert_true(numeric_sum_add(&parts[nrand48(seed) % 2], slice_of_text(next), &err));
        }
        numeric_sum_merge(&parts[0], &parts[1]);
        assert_string_equal(outcome(numeric_sum_write(&parts[0], &out, &err), &out, &err),
                            expected);
        numeric_sum_free(&parts[0]);
        numeric_sum_free(&parts[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_is_what_postgres_takes),
        cmocka_unit_test(results_stop_at_the_limits),
        cmocka_unit_test(a_quotient_has_at_least_sixteen_digits),
        cmocka_unit_test(a_cast_rounds_and_then_checks),
        cmocka_unit_test(both_forms_give_the_same),
        cmocka_unit_test(keys_sort_as_differences_say),
        cmocka_unit_test(a_sum_of_parts_is_the_sum_of_all),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    arena_free(&arena);
    return failures;
}
