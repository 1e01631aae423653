/* What the comparison with Postgres in tests/query/test_wire_types.py cannot reach. */
#include <time.h>

#include "query/values/codec.h"
#include "query/values/input.h"
#include "row/calendar.h"
#include "row/number_text.h"
#include "row/print.h"
#include "support/assertions.h"

static void the_calendar_agrees_with_libc(void **state)
{
    (void)state;
    for (int64_t days = -INT32_MAX; days < INT32_MAX; days += llabs(days) < 200000 ? 1 : 99991) {
        time_t seconds = days * DAY_SECONDS;
        CalendarDate date = calendar_date(days);
        struct tm parts;

        assert_non_null(gmtime_r(&seconds, &parts));
        assert_int_equal(date.year, parts.tm_year + 1900);
        assert_int_equal(date.month, parts.tm_mon + 1);
        assert_int_equal(date.day, parts.tm_mday);
        assert_int_equal(calendar_days(date), days);
    }
}

static void every_exponent_of_a_double_reads_back(void **state)
{
    static const uint64_t fractions[] = {0, 1, 0x8000000000000, 0x5A5A5A5A5A5A5, 0xFFFFFFFFFFFFF};
    Buffer text = {0};

    (void)state;
    for (uint64_t exponent = 0; exponent < 0x7FF; exponent++) {
        for (size_t i = 0; i < COUNT_OF(fractions); i++, text.size = 0) {
            uint64_t bits = exponent << 52 | fractions[i];
            double value;

            memcpy(&value, &bits, sizeof value);
            print_double(&text, value, 1);
            assert_true(strtod(buffer_text(&text), NULL) == value);
        }
    }
    buffer_free(&text);
}

static void assert_decimal(Int128 unscaled, unsigned scale, const char *expected)
{
    Buffer text = {0};

    print_decimal(&text, unscaled, scale);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void decimals_of_every_width(void **state)
{
    Int128 most = (Int128)(~(Uint128)0 >> 1);

    (void)state;
    assert_decimal(0, 0, "0");
    assert_decimal(-5, 3, "-0.005");
    assert_decimal((Int128)UINT64_MAX + 1, 25, "0.0000018446744073709551616");
    assert_decimal(most, 38, "1.70141183460469231731687303715884105727");
    assert_decimal(-most - 1, 0, "-170141183460469231731687303715884105728");
}

static void a_zones_name_cannot_leave_the_database(void **state)
{
    static const char *const names[] = {"../zoneinfo/UTC",
                                        "/usr/share/zoneinfo/UTC",
                                        "Europe",
                                        "Europe/",
                                        "zone.tab",
                                        "right/UTC",
                                        ""};
    Zone zone;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_false(zone_find(slice_of_text(names[i]), &zone));
    assert_true(zone_find(slice_of_text("eUROPE/rome"), &zone));
    assert_string_equal(zone_name(&zone), "Europe/Rome");
    assert_string_equal(zone_offset_at(&zone, 1783000000)->abbreviation, "CEST");
}

/* pgvector is not among the extensions of the tests' Postgres. */
static void an_embedding_in_both_directions(void **state)
{
    static const uint8_t sent[] = {0, 2, 0, 0, 0x3F, 0xC0, 0, 0, 0xC0, 0, 0, 0};
    const Codec *codec = codec_of_type(&(BaseType){.oid = OID_FIRST_USER, .name = "vector"});
    Buffer out = {0};
    SqlError err;

    (void)state;
    assert_true(codec_encode(codec, slice_of_text("[1.5,-2]"), &conventions_of_lake, &out, &err));
    assert_true(slice_equal(buffer_slice(&out), slice_make(sent, sizeof sent)));
    out.size = 0;
    assert_true(
        codec_decode(codec, slice_make(sent, sizeof sent), &conventions_of_lake, &out, &err));
    assert_string_equal(buffer_text(&out), "[1.5,-2]");
    buffer_free(&out);
}

static void every_built_in_type_has_a_binary_form(void **state)
{
    size_t count;
    const BaseType *types = base_types(&count);

    (void)state;
    for (size_t i = 0; i < count; i++)
        if (codec_of_type(&types[i]) == NULL && types[i].form != FORM_VECTOR &&
            types[i].form != FORM_RECORD)
            assert_string_equal(types[i].name, "aclitem"); /* nor has it in Postgres */
}

static void a_deep_tsquery_is_refused(void **state)
{
    Buffer text = {0};
    Buffer out = {0};
    SqlError err;

    (void)state;
    for (const char *step = "!("; *step != '\0'; step++, text.size = 0) {
        memset(buffer_extend(&text, MIB), *step, MIB);
        assert_false(
            value_normalise(OID_TSQUERY, buffer_slice(&text), &conventions_of_lake, &out, &err));
        assert_string_equal(err.state, SQLSTATE_LIMIT_EXCEEDED);
    }
    buffer_free(&text);
    buffer_free(&out);
}

static void an_error_shows_whole_characters_of_a_long_text(void **state)
{
    Buffer text = {0};
    Datum value;
    SqlError err;

    (void)state;
    for (size_t i = 0; i < 1000; i++)
        buffer_append_text(&text, "€");
    assert_false(value_read(FORM_INT4, buffer_slice(&text), &conventions_of_lake, &value, &err));
    ASSERT_HOLDS(err.error.message, "€...\"");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_calendar_agrees_with_libc),
        cmocka_unit_test(every_exponent_of_a_double_reads_back),
        cmocka_unit_test(decimals_of_every_width),
        cmocka_unit_test(a_zones_name_cannot_leave_the_database),
        cmocka_unit_test(an_embedding_in_both_directions),
        cmocka_unit_test(every_built_in_type_has_a_binary_form),
        cmocka_unit_test(a_deep_tsquery_is_refused),
        cmocka_unit_test(an_error_shows_whole_characters_of_a_long_text),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
