/* The expected values are the examples of Iceberg's specification. */
#include "row/calendar.h"
#include "row/transform.h"
#include "support/assertions.h"

#define NUMBER(value)     \
    {                     \
        .number = (value) \
    }
#define BYTES(text)                                           \
    {                                                         \
        .bytes = {(const uint8_t *)(text), sizeof(text) - 1 } \
    }
#define MOMENT 1510871468000000 /* 2017-11-16T22:31:08 */

static Scalar apply(TransformKind kind, int32_t width, TypeKind source, Scalar value)
{
    Transform transform = {kind, width};
    Type type = {.kind = source, .precision = source == TYPE_DECIMAL ? 38 : 0};

    assert_true(transform_fits(transform, type));
    return transform_apply(transform, type, value);
}

static void buckets_come_from_the_specified_hash(void **state)
{
    const struct {
        Scalar value;
        TypeKind type;
        int32_t hash;
    } cases[] = {
        {NUMBER(34), TYPE_INT, 2017239379},
        {NUMBER(34), TYPE_LONG, 2017239379},
        {NUMBER(1420), TYPE_DECIMAL, -500754589},
        {NUMBER(17486), TYPE_DATE, -653330422},
        {NUMBER(81068000000), TYPE_TIME, -662762989},
        {NUMBER(MOMENT), TYPE_TIMESTAMP, -2047944441},
        {NUMBER(MOMENT + 1), TYPE_TIMESTAMPTZ, -1207196810},
        {BYTES("iceberg"), TYPE_STRING, 1210000089},
        {BYTES("\xF7\x9C\x3E\x09\x67\x7C\x4B\xBD\xA4\x79\x3F\x34\x9C\xB7\x85\xE7"), TYPE_UUID,
         1488055340},
        {BYTES("\0\1\2\3"), TYPE_BINARY, -188683207},
    };
    const int32_t counts[] = {1, 16, 1000, INT32_MAX};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (size_t at = 0; at < COUNT_OF(counts); at++)
            assert_int_equal(
                apply(TRANSFORM_BUCKET, counts[at], cases[i].type, cases[i].value).number,
                (cases[i].hash & INT32_MAX) % counts[at]);
}

static void numbers_and_times_are_rounded_down(void **state)
{
    const struct {
        Transform transform;
        TypeKind type;
        int64_t value;
        int64_t expected;
    } cases[] = {
        {{TRANSFORM_TRUNCATE, 10}, TYPE_INT, 1, 0},
        {{TRANSFORM_TRUNCATE, 10}, TYPE_INT, -1, -10},
        {{TRANSFORM_TRUNCATE, 10}, TYPE_LONG, -10, -10},
        {{TRANSFORM_TRUNCATE, 50}, TYPE_DECIMAL, 1065, 1050},
        {{TRANSFORM_TRUNCATE, 10}, TYPE_INT, INT32_MIN, 2147483646},
        {{TRANSFORM_YEAR, 0}, TYPE_DATE, 17486, 47},
        {{TRANSFORM_MONTH, 0}, TYPE_DATE, 17486, 574},
        {{TRANSFORM_DAY, 0}, TYPE_TIMESTAMP, MOMENT, 17486},
        {{TRANSFORM_HOUR, 0}, TYPE_TIMESTAMPTZ, MOMENT, 419686},
        {{TRANSFORM_YEAR, 0}, TYPE_TIMESTAMP, -1, -1},
        {{TRANSFORM_MONTH, 0}, TYPE_DATE, -31, -1},
        {{TRANSFORM_MONTH, 0}, TYPE_DATE, -32, -2},
        {{TRANSFORM_DAY, 0}, TYPE_TIMESTAMP, -DAY_US, -1},
        {{TRANSFORM_HOUR, 0}, TYPE_TIMESTAMP, -HOUR_US - 1, -2},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(apply(cases[i].transform.kind, cases[i].transform.width, cases[i].type,
                               (Scalar)NUMBER(cases[i].value))
                             .number,
                         cases[i].expected);
}

static void text_is_cut_by_character_and_binary_by_byte(void **state)
{
    (void)state;
    assert_int_equal(apply(TRANSFORM_TRUNCATE, 3, TYPE_STRING, (Scalar)BYTES("iceberg")).bytes.size,
                     3);
    assert_int_equal(apply(TRANSFORM_TRUNCATE, 2, TYPE_STRING, (Scalar)BYTES("é🧊x")).bytes.size,
                     6);
    assert_int_equal(apply(TRANSFORM_TRUNCATE, 9, TYPE_STRING, (Scalar)BYTES("é")).bytes.size, 2);
    assert_int_equal(apply(TRANSFORM_TRUNCATE, 1, TYPE_BINARY, (Scalar)BYTES("é")).bytes.size, 1);
}

static void null_gives_null(void **state)
{
    (void)state;
    for (TransformKind kind = TRANSFORM_IDENTITY; kind <= TRANSFORM_VOID; kind++)
        assert_true(apply(kind, 1, kind == TRANSFORM_TRUNCATE ? TYPE_INT : TYPE_TIMESTAMP,
                          (Scalar){.is_null = true})
                        .is_null);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_come_from_the_specified_hash),
        cmocka_unit_test(numbers_and_times_are_rounded_down),
        cmocka_unit_test(text_is_cut_by_character_and_binary_by_byte),
        cmocka_unit_test(null_gives_null),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
