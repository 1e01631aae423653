/* The input is JSON. jansson is the judge of whether it is, and of what it says. */
#include <jansson.h>

#include "codec/json/parser.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static json_t *load(Slice text, json_error_t *problem)
{
    return json_loadb((const char *)text.data, text.size,
                      JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, problem);
}

static void check_counts(const Datum *datum)
{
    size_t count = 0;

    if (datum->kind != DATUM_ARRAY && datum->kind != DATUM_OBJECT)
        return;
    DATUM_FOR_EACH(member, datum)
    {
        check_counts(member);
        count++;
    }
    CHECK(count == datum->count);
}

static void compare(const Datum *root, const json_t *expected)
{
    Buffer text = {0};

    datum_format(root, &text);
    json_t *again = load(buffer_slice(&text), NULL);

    CHECK(json_equal(again, expected));
    json_decref(again);
    buffer_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    JsonParser *parser = json_parser_create();
    Document document = {0};
    json_error_t problem;
    json_t *expected = load(slice_make(data, size), &problem);
    Error err;

    if (!json_parse(parser, slice_make(data, size), &document, &err)) {
        /* jansson passes over a NUL after a word. */
        CHECK(!expected || strstr(err.message, "nested") || memchr(data, 0, size));
    } else if (expected != NULL) {
        check_counts(document.nodes.items);
        compare(document.nodes.items, expected);
    } else {
        CHECK(json_error_code(&problem) == json_error_numeric_overflow ||
              json_error_code(&problem) == json_error_null_byte_in_key || data[0] == 0xEF);
    }
    json_decref(expected);
    document_free(&document);
    json_parser_free(parser);
    return 0;
}
