#include "base/text.h"
#include "codec/json/stencil.h"
#include "support/assertions.h"
#include "support/stencil_check.h"

#define SAMPLE                                                                           \
    "{\"a\":[1234567890123456789,-0.5e3, null],\"b\":{\"\":true,\"c\":{}},\"long name\"" \
    ":\"plain text of some length\",\"d\":\"\\\"\xC3\xA9\\n\",\"e\":[[]],\"f\":7}"

static void learn(JsonParser *parser, const char *text, Document *document)
{
    Error err;

    document_free(document);
    ASSERT_SUCCEEDS(json_parse(parser, slice_of_text(text), document, &err));
    document_clear(document);
}

static void other_values_fit_and_other_layouts_do_not(void **state)
{
    (void)state;
    JsonParser *parser = json_parser_create();
    Document document = {0};
    Buffer text = {0};
    const char *other = "{\"a\":\"[\\\"\\\\\",\"b\":[-9223372036854775808,9223372036854775808]}";

    learn(parser, "{\"a\":null,\"b\":[false,\"\"]}", &document);
    assert_false(stencil_read(slice_of_text("{\"a\":{},\"b\":[1,2]}"), &document));
    assert_false(stencil_read(slice_of_text("{\"a\":1,\"b\":[1,2,3]}"), &document));
    assert_true(stencil_read(slice_of_text(other), &document));
    datum_format(document.nodes.items, &text);
    assert_string_equal(buffer_text(&text), other);
    learn(parser, "{\"a\":1,\"a\":2}", &document);
    assert_false(stencil_read(slice_of_text("{\"a\":1,\"a\":2}"), &document));
    buffer_free(&text);
    document_free(&document);
    json_parser_free(parser);
}

static void no_changed_byte_and_no_cut_is_read_otherwise(void **state)
{
    (void)state;
    static const char bytes[] = "\"\\{}[],: \n\x1F\x7F\x80\xC3/u0:9-+.eEant";
    const size_t size = strlen(SAMPLE);
    JsonParser *parser = json_parser_create();
    Document document = {0};
    char *text = text_copy(SAMPLE);

    for (size_t at = 0; at < size; at++) {
        for (size_t i = 0; i < sizeof bytes; i++) {
            learn(parser, SAMPLE, &document);
            text[at] = bytes[i];
            assert_true(is_read_alike(parser, slice_make(text, size), &document));
        }
        text[at] = SAMPLE[at];
        learn(parser, SAMPLE, &document);
        assert_false(stencil_read(slice_make(text, at), &document));
        assert_true(stencil_read(slice_make(text, size), &document));
    }
    free(text);
    document_free(&document);
    json_parser_free(parser);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_values_fit_and_other_layouts_do_not),
        cmocka_unit_test(no_changed_byte_and_no_cut_is_read_otherwise),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
