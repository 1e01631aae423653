#include "row/cast.h"
#include "row/schema.h"
#include "support/assertions.h"

static Arena arena;

static Type type_of(const char *text)
{
    Type type;
    Error err;

    ASSERT_SUCCEEDS(type_parse_nested(text, &arena, &type, &err));
    return type;
}

/* `expected` is NULL for NULL. */
static void assert_holds(const Column *column, Fit fit, const char *expected, Fit expected_fit,
                         const char *about)
{
    Buffer text = {0};

    assert_int_equal(column->count, 1);
    if (column_state(column, 0) == VALUE_PRESENT)
        cast_format(column, 0, &text);
    else
        buffer_append_text(&text, "NULL");
    if (strcmp(buffer_text(&text), expected ? expected : "NULL") != 0 || fit != expected_fit)
        STOP_TEST("%s gave %s, with the fit %d", about, buffer_text(&text), (int)fit);
    buffer_free(&text);
}

static void test_texts(void **state)
{
    static const struct {
        const char *type, *text, *expected;
        Fit fit;
    } cases[] = {
        {"boolean", "TRUE", "true", FIT_EXACT},
        {"boolean", " off\n", "false", FIT_EXACT},
        {"boolean", "0", "false", FIT_EXACT},
        {"boolean", "2", "true", FIT_NEAREST},
        {"boolean", "", NULL, FIT_NONE},
        {"int", "-2147483648", "-2147483648", FIT_EXACT},
        {"int", "2147483648", NULL, FIT_NONE},
        {"int", "true", NULL, FIT_NONE},
        {"long", "-9223372036854775808", "-9223372036854775808", FIT_EXACT},
        {"long", "1.5", "2", FIT_NEAREST},
        {"long", "1.2e3", "1200", FIT_EXACT},
        {"decimal(5,2)", "-.5", "-0.50", FIT_EXACT},
        {"decimal(5,2)", "999.995", NULL, FIT_NONE},
        {"decimal(5,2)", "-1000", NULL, FIT_NONE},
        {"decimal(5,2)", "NaN", NULL, FIT_NONE},
        {"decimal(20,0)", "18446744073709551615", "18446744073709551615", FIT_EXACT},
        {"float", "0.1", "0.1", FIT_EXACT},
        {"float", "1e39", "Infinity", FIT_NEAREST},
        {"double", "1e-400", "0", FIT_NEAREST},
        {"double", "-0", "-0", FIT_EXACT},
        {"double", "-Infinity", "-Infinity", FIT_EXACT},
        {"date", "2024-02-29Z", "2024-02-29", FIT_EXACT},
        {"date", "2023-02-29", NULL, FIT_NONE},
        {"date", "0000-00-00", NULL, FIT_NONE},
        {"date", "-0001-12-31", "-0001-12-31", FIT_EXACT},
        {"date", "+12000-01-01", "12000-01-01", FIT_EXACT},
        {"date", "2026-01-01T00:00:01", "2026-01-01", FIT_NEAREST},
        {"date", "infinity", "9999-12-31", FIT_EXACT},
        {"time", "07:05", "07:05:00", FIT_EXACT},
        {"time", "24:00:00", "23:59:59.999999", FIT_NEAREST},
        {"time", "00:30:00.25+01", "23:30:00.25", FIT_NEAREST},
        {"time", "25:00:00", NULL, FIT_NONE},
        {"timestamp", "1969-12-31 23:59:59.000001000", "1969-12-31 23:59:59.000001", FIT_EXACT},
        {"timestamp", "2026-01-01T00:00:00.1234569", "2026-01-01 00:00:00.123456", FIT_NEAREST},
        {"timestamp", "2026-01-01", "2026-01-01 00:00:00", FIT_EXACT},
        {"timestamp", "9999999-01-01", "294247-01-10 04:00:54.775806", FIT_NEAREST},
        {"timestamptz", "2026-01-01T01:00+05:30", "2025-12-31 19:30:00+00", FIT_EXACT},
        {"timestamptz", "2026-01-01 23:45:00 -0030", "2026-01-02 00:15:00+00", FIT_EXACT},
        {"timestamptz", "2026-01-01T24:00:00z", "2026-01-02 00:00:00+00", FIT_EXACT},
        {"timestamptz", "-infinity", "0001-01-01 00:00:00+00", FIT_EXACT},
        {"timestamptz", "2026-01-01T00:00:00 CET", NULL, FIT_NONE},
        {"timestamptz", "2026-01-01T00:00:00+0199", NULL, FIT_NONE},
        {"timestamptz", "2026-01-01T00:00:00.", NULL, FIT_NONE},
        {"uuid", "B68A35A717AD35B3AF2AAE46EDB4545A", "b68a35a7-17ad-35b3-af2a-ae46edb4545a",
         FIT_EXACT},
        {"uuid", "b68a35a7", NULL, FIT_NONE},
        {"binary", " a", "\\x2061", FIT_EXACT},
        {"string", " a ", " a ", FIT_EXACT},
        {"list<int>", "1", NULL, FIT_NONE},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Column column;

        column_init(&column, type_of(cases[i].type));
        Fit fit = cast_append_text(&column, slice_of_text(cases[i].text));

        assert_holds(&column, fit, cases[i].expected, cases[i].fit, cases[i].text);
        column_free(&column);
    }
}

static void assert_casts(const Column *from, const char *type, const char *expected, Fit fit)
{
    Column to;

    column_init(&to, type_of(type));
    assert_holds(&to, cast_append(&to, from, 0), expected, fit, type);
    column_free(&to);
}

static void test_values(void **state)
{
    static const struct {
        const char *from, *text, *to, *expected;
        Fit fit;
    } cases[] = {
        {"long", "9007199254740992", "double", "9.007199254740992e+15", FIT_EXACT},
        {"long", "9007199254740993", "double", "9.007199254740992e+15", FIT_NEAREST},
        {"long", "9223372036854775807", "double", "9.223372036854776e+18", FIT_NEAREST},
        {"long", "-7", "decimal(38,19)", "-7.0000000000000000000", FIT_EXACT},
        {"long", "9223372036854775807", "decimal(38,30)", NULL, FIT_NONE},
        {"long", "4294967296", "int", NULL, FIT_NONE},
        {"long", "1", "timestamp", NULL, FIT_NONE},
        {"boolean", "true", "long", "1", FIT_EXACT},
        {"decimal(9,3)", "-1.005", "decimal(9,2)", "-1.01", FIT_NEAREST},
        {"decimal(9,3)", "0.100", "double", "0.1", FIT_EXACT},
        {"decimal(9,3)", "0.100", "string", "0.100", FIT_EXACT},
        {"float", "0.1", "decimal(4,2)", "0.10", FIT_EXACT},
        {"float", "0.1", "double", "0.10000000149011612", FIT_EXACT},
        {"double", "1e300", "float", "Infinity", FIT_NEAREST},
        {"double", "NaN", "long", NULL, FIT_NONE},
        {"date", "1969-07-20", "timestamp", "1969-07-20 00:00:00", FIT_EXACT},
        {"timestamp", "1969-07-20 20:17", "date", "1969-07-20", FIT_NEAREST},
        {"timestamp", "1969-07-20 20:17", "time", "20:17:00", FIT_NEAREST},
        {"time", "20:17", "date", NULL, FIT_NONE},
        {"binary", "0123456789abcdef", "uuid", "30313233-3435-3637-3839-616263646566", FIT_EXACT},
        {"string", "12", "int", "12", FIT_EXACT},
        {"int", "nothing", "string", NULL, FIT_EXACT},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Column from;

        column_init(&from, type_of(cases[i].from));
        (void)cast_append_text(&from, slice_of_text(cases[i].text));
        assert_casts(&from, cases[i].to, cases[i].expected, cases[i].fit);
        column_free(&from);
    }
}

static void test_members_go_by_name(void **state)
{
    Column from;

    (void)state;
    column_init(&from, type_of("struct<a: list<long>, b: binary, c: string>"));
    column_append_int64(from.members[0].elements, 1);
    column_append_absent(from.members[0].elements, VALUE_NULL);
    column_end_value(&from.members[0]);
    column_append_bytes(&from.members[1], slice_of_text("\1"));
    column_end_struct(&from);
    assert_casts(&from, "string", "{\"a\":[1,null],\"b\":\"\\\\x01\",\"c\":null}", FIT_EXACT);
    assert_casts(&from, "struct<z: int, b: binary, a: list<string>>",
                 "{\"z\":null,\"b\":\"\\\\x01\",\"a\":[\"1\",null]}", FIT_EXACT);
    assert_casts(&from, "struct<a: list<double>>", "{\"a\":[1,null]}", FIT_NEAREST);
    assert_casts(&from, "list<long>", NULL, FIT_NONE);
    column_free(&from);
}

static void test_what_widens(void **state)
{
    static const char *const one_way[][2] = {
        {"int", "double"},
        {"int", "decimal(12,2)"},
        {"long", "decimal(20,0)"},
        {"decimal(5,2)", "decimal(7,4)"},
        {"date", "timestamp"},
        {"list<long>", "string"},
        {"list<list<long>>", "list<list<double>>"},
        {"struct<a: long>", "struct<b: int, a: string>"},
    };
    static const char *const neither_way[][2] = {
        {"long", "decimal(20,2)"}, {"decimal(5,2)", "decimal(5,3)"},
        {"int", "float"},          {"timestamp", "timestamptz"},
        {"long", "list<long>"},    {"struct<a: long>", "struct<b: long>"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(one_way); i++) {
        assert_true(cast_widens(type_of(one_way[i][0]), type_of(one_way[i][1])));
        assert_false(cast_widens(type_of(one_way[i][1]), type_of(one_way[i][0])));
    }
    for (size_t i = 0; i < COUNT_OF(neither_way); i++) {
        assert_false(cast_widens(type_of(neither_way[i][0]), type_of(neither_way[i][1])));
        assert_false(cast_widens(type_of(neither_way[i][1]), type_of(neither_way[i][0])));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_texts),
        cmocka_unit_test(test_values),
        cmocka_unit_test(test_members_go_by_name),
        cmocka_unit_test(test_what_widens),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    arena_free(&arena);
    return failed;
}
