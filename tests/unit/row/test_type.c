#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "row/type.h"

static void expect_type(const char *text, const char *name, size_t width)
{
    char formatted[TYPE_TEXT_SIZE];
    Type type;
    Type again;
    Error err;

    assert_true(type_parse(text, &type, &err));
    assert_string_equal(type_format(type, formatted), name);
    assert_int_equal(type_width(type), width);
    assert_true(type_parse(name, &again, &err) && type_equal(type, again));
}

static void each_type_has_its_name_and_width(void **state)
{
    (void)state;
    expect_type("Boolean", "boolean", 1);
    expect_type("INT", "int", 4);
    expect_type(" long ", "long", 8);
    expect_type("float", "float", 4);
    expect_type("double", "double", 8);
    expect_type("date", "date", 4);
    expect_type("time", "time", 8);
    expect_type("timestamp", "timestamp", 8);
    expect_type("timestamptz", "timestamptz", 8);
    expect_type("uuid", "uuid", 16);
    expect_type("string", "string", 0);
    expect_type("binary", "binary", 0);
    expect_type("list < decimal ( 38 , 38 ) >", "list<decimal(38,38)>", 0);
}

static void a_decimal_is_as_wide_as_its_digits_need(void **state)
{
    (void)state;
    expect_type("decimal(9, 2)", "decimal(9,2)", 4);
    expect_type("decimal(10,0)", "decimal(10,0)", 8);
    expect_type("decimal(18,18)", "decimal(18,18)", 8);
    expect_type("decimal(19,0)", "decimal(19,0)", 16);
}

static void anything_else_is_a_usage_error(void **state)
{
    (void)state;
    static const char *const texts[] = {"",
                                        "integer",
                                        "int8",
                                        "int int",
                                        "timestamp_ns",
                                        "decimal",
                                        "decimal(9)",
                                        "decimal(0,0)",
                                        "decimal(39,0)",
                                        "decimal(2,3)",
                                        "decimal(9,-1)",
                                        "decimal(265,0)",
                                        "list",
                                        "list<>",
                                        "list<int",
                                        "list<list<int>>"};
    Type type;
    Error err;

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(type_parse(texts[i], &type, &err));
        assert_int_equal(err.kind, ERROR_USAGE);
        assert_string_not_equal(err.hint, "");
    }
}

static void nested_types_have_a_text_that_reads_back(void **state)
{
    static const struct {
        const char *text;
        size_t depth;
        size_t leaf_count;
    } cases[] = {
        {"struct<a: long, b: list<string>>", 2, 2},
        {"list<list<list<decimal(9,2)>>>", 3, 1},
        {"list<struct<list: struct<\"b c\": date, \"\"\"é>\": int>, \"\": list<list<time>>>>", 4,
         3},
    };
    Arena arena = {0};
    Type type;
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(type_parse(cases[i].text, &type, &err));
        assert_true(type_parse_nested(cases[i].text, &arena, &type, &err));
        assert_string_equal(type_text(type_copy(type, &arena), &arena), cases[i].text);
        assert_int_equal(type_depth(type), cases[i].depth);
        assert_int_equal(type_leaf_count(type), cases[i].leaf_count);
    }
    arena_free(&arena);
}

static void malformed_and_too_deep_nested_types_are_refused(void **state)
{
    static const char *const texts[] = {
        "struct<>",         "struct<a>",     "struct<a: int,>",        "struct<a: int",
        "struct<\"a: int>", "struct<: int>", "struct<a: int, a: int>", "decimal list<int>"};
    const char *deep = "int";
    char shortened[TYPE_TEXT_SIZE];
    Arena arena = {0};
    Type type;
    Error err;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(type_parse_nested(texts[i], &arena, &type, &err));
    for (size_t depth = 1; depth <= TYPE_DEPTH_MAX; depth++)
        deep = arena_printf(&arena, depth % 2 ? "list<%s>" : "struct<\"ééé\": %s>", deep);
    assert_true(type_parse_nested(deep, &arena, &type, &err));
    assert_true(text_is_utf8(slice_of_text(type_format(type, shortened))));
    assert_true(text_matches("struct<*...", shortened));
    assert_false(type_parse_nested(arena_printf(&arena, "list<%s>", deep), &arena, &type, &err));
    assert_int_equal(err.kind, ERROR_USAGE);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_has_its_name_and_width),
        cmocka_unit_test(a_decimal_is_as_wide_as_its_digits_need),
        cmocka_unit_test(anything_else_is_a_usage_error),
        cmocka_unit_test(nested_types_have_a_text_that_reads_back),
        cmocka_unit_test(malformed_and_too_deep_nested_types_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
