#include <math.h>

#include "base/text.h"
#include "codec/base64.h"
#include "codec/json/parser.h"
#include "support/assertions.h"

static JsonParser *parser;
static Document document;
static Error err;

static const Datum *parse(const char *text)
{
    ASSERT_SUCCEEDS(json_parse(parser, slice_of_text(text), &document, &err));
    assert_int_equal(document.nodes.items->span, document.nodes.count);
    return document.nodes.items;
}

static void assert_formats(const Datum *datum, const char *expected)
{
    Buffer text = {0};

    datum_format(datum, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void assert_refused(const char *text, const char *cause)
{
    if (json_parse(parser, slice_of_text(text), &document, &err))
        STOP_TEST("%.80s was taken", text);
    ASSERT_HOLDS(err.message, cause);
    assert_int_equal(err.kind, ERROR_FATAL);
}

static void test_values_come_back(void **state)
{
    static const char *const cases[][2] = {
        {" { \"a\" : [ 1 , true , false , null ] ,\r\n\t\"b\" : { } , \"\" : [ ] } ",
         "{\"a\":[1,true,false,null],\"b\":{},\"\":[]}"},
        {"\xEF\xBB\xBF{\"a\":\"\"}", "{\"a\":\"\"}"},
        {"7", "7"},
        {"null\n", "null"},
        {"\" a \" ", "\" a \""},
        {"{\"\\u0061\\\"\":\"\\ud83d\\ude00\\\\\",\"b\":\"x\",\"c\":\"\\u0000\\/\"}",
         "{\"a\\\"\":\"\xF0\x9F\x98\x80\\\\\",\"b\":\"x\",\"c\":\"\\u0000/\"}"},
        {"{\"a\":[1,{\"z\":2}],\"b\":{\"k\":1,\"k\":2},\"\\u0061\":3,\"c\":4,\"a\":[5]}",
         "{\"b\":{\"k\":2},\"c\":4,\"a\":[5]}"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_formats(parse(cases[i][0]), cases[i][1]);
    assert_int_equal(parse("{\"a\":1,\"a\":2,\"b\":3}")->count, 2);
}

static void test_numbers_are_exact(void **state)
{
    static const char *const as_text[] = {"9223372036854775808",
                                          "-9223372036854775809",
                                          "18446744073709551617",
                                          "-0",
                                          "1.0",
                                          "1e400",
                                          "-1.50E-2",
                                          "0.12345678901234567890123456789012345678901234567890"};

    (void)state;
    assert_true(parse("9223372036854775807")->integer == INT64_MAX);
    assert_true(parse("-9223372036854775808")->integer == INT64_MIN);
    assert_int_equal(parse("0")->kind, DATUM_INTEGER);
    for (size_t i = 0; i < COUNT_OF(as_text); i++) {
        const Datum *number = parse(as_text[i]);

        assert_int_equal(number->kind, DATUM_NUMBER);
        assert_true(slice_is(number->text, as_text[i]));
    }
}

static void test_a_tree_outlives_the_next_text(void **state)
{
    static const char text[] = "{\"plain\":\"abc\",\"escaped\":\"a\\nb\"}";
    const Datum *root = parse(text);
    Document other = {0};

    (void)state;
    ASSERT_SUCCEEDS(json_parse(parser, slice_of_text("[\"\\t\\t\\t\\t\\t\\t\"]"), &other, &err));
    assert_ptr_equal(datum_member(root, "plain")->text.data, strstr(text, "abc"));
    assert_true(slice_is(datum_member(root, "escaped")->text, "a\nb"));
    document_free(&other);
}

static void test_bad_texts_are_refused(void **state)
{
    static const char *const texts[] = {
        "",
        " ",
        "1,2",
        "1],[2",
        "1]",
        "[1",
        "[[1]",
        "{\"a\":1",
        "{\"a\":1}}",
        "{} x",
        "[1,]",
        "[,1]",
        "{\"a\"}",
        "{\"a\":}",
        "{\"a\":1,}",
        "{a:1}",
        "{1:1}",
        "[\"a\":1]",
        "[1 2]",
        "[1}",
        "01",
        "-",
        "+1",
        "1.",
        ".5",
        "1e",
        "1e+",
        "1.5x",
        "1\"a\"",
        "\"a\"b",
        "NaN",
        "tru",
        "nulll",
        "\"a",
        "\"\n\"",
        "\"\\x\"",
        "\"\\ud800\"",
        "\"\\udc00\"",
        "{\"\\u12\":1}",
        "\"\xFF\"",
        "\"\xED\xA0\x80\"",
        "\f1",
        "[1\x1A]",
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_refused(texts[i], "it is not JSON");
    assert_refused("[1, nope]", "at byte 5");
}

static void test_depth_and_count_are_bounded(void **state)
{
    Buffer text = {0};

    (void)state;
    memset(buffer_extend(&text, DATUM_DEPTH_MAX), '[', DATUM_DEPTH_MAX);
    memset(buffer_extend(&text, DATUM_DEPTH_MAX), ']', DATUM_DEPTH_MAX);
    assert_int_equal(parse(buffer_text(&text))->span, DATUM_DEPTH_MAX);
    text.data[DATUM_DEPTH_MAX] = '[';
    assert_refused(buffer_text(&text), "nested more than 64 deep");
    text.size = 1;
    for (size_t i = 0; i < DATUM_COUNT_MAX / 4; i++)
        buffer_append(&text, "1,1,1,1,", 8);
    buffer_append_text(&text, "1]");
    assert_refused(buffer_text(&text), "more than 4194304 values");
    parse("[]");
    assert_in_range(document.nodes.capacity, 1, 64);
    buffer_free(&text);
}

static void test_the_kinds_of_avro_are_formatted(void **state)
{
    (void)state;
    assert_formats(&(Datum){.kind = DATUM_REAL, .real = 0.1}, "0.1");
    assert_formats(&(Datum){.kind = DATUM_REAL, .real = -INFINITY}, "\"-Infinity\"");
    assert_formats(&(Datum){.kind = DATUM_BYTES, .text = slice_of_text("\xFF\1")}, "\"/wE=\"");
}

static void test_base64(void **state)
{
    static const char *const bad[] = {"A", "AA=A", "A===", "====", "AA==AAAA", "    AAAA", "AA-_"};
    Buffer bytes = {0};

    (void)state;
    assert_true(base64_parse(slice_of_text(""), &bytes));
    assert_true(base64_parse(slice_of_text("YQ=="), &bytes));
    assert_true(base64_parse(slice_of_text("YmM="), &bytes));
    assert_true(base64_parse(slice_of_text("ZGVm"), &bytes));
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(base64_parse(slice_of_text(bad[i]), &bytes));
    assert_string_equal(buffer_text(&bytes), "abcdef");
    buffer_free(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_values_come_back),
        cmocka_unit_test(test_numbers_are_exact),
        cmocka_unit_test(test_a_tree_outlives_the_next_text),
        cmocka_unit_test(test_bad_texts_are_refused),
        cmocka_unit_test(test_depth_and_count_are_bounded),
        cmocka_unit_test(test_the_kinds_of_avro_are_formatted),
        cmocka_unit_test(test_base64),
    };

    parser = json_parser_create();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    document_free(&document);
    json_parser_free(parser);
    return failed;
}
