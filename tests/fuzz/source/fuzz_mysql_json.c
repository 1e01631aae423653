/* A binary document either fails, or prints as JSON in proportion to its size. */
#include <jansson.h>

#include "base/text.h"
#include "source/mysql/value/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum {
    GROWTH_MAX = 8 /* a byte may become \u0001, and 4 with no value a "base64:type255:" */
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Buffer text = {0};
    bool ok = my_json_print(slice_make(data, size), &text);

    CHECK(text.size <= GROWTH_MAX * size + 1024);
    if (ok && text_is_utf8(buffer_slice(&text))) {
        json_error_t error;
        json_t *parsed =
            json_loadb((const char *)text.data, text.size,
                       JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);

        CHECK(parsed != NULL || json_error_code(&error) == json_error_null_byte_in_key);
        json_decref(parsed);
    }
    buffer_free(&text);
    return 0;
}
