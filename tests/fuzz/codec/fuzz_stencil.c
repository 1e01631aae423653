/* The input is texts with 0xFF between them. Each is read twice, into one document. */
#include "support/stencil_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    JsonParser *parser = json_parser_create();
    Document document = {0};

    for (size_t at = 0, length; at < size; at += length + 1) {
        const uint8_t *end = memchr(data + at, 0xFF, size - at);

        length = end != NULL ? (size_t)(end - data) - at : size - at;
        /* On its own, so that a read past its end shows. */
        uint8_t *text = memcpy(memory_resize(NULL, MAX_OF(length, 1), 1), data + at, length);

        for (int turn = 0; turn < 2; turn++)
            CHECK(is_read_alike(parser, slice_make(text, length), &document));
        free(text);
    }
    document_free(&document);
    json_parser_free(parser);
    return 0;
}
