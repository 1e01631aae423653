/* The input is a message from any user of the source. What passes for a request survives a rewrite.
 */
#include "base/text.h"
#include "pipeline/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const char *text = arena_slice_text(&arena, slice_make(data, size));
    Request request;
    Request again;

    if (request_parse(text, "key", &arena, &request))
        CHECK(text_equal(text, request_format(&request, "key", &arena)));
    if (text_is_utf8(slice_of_text(text))) {
        request = (Request){text, {text, text}, text};
        CHECK(request_parse(request_format(&request, "key", &arena), "key", &arena, &again));
        CHECK(text_equal(again.position, text) && text_equal(again.table.name, text));
    }
    arena_free(&arena);
    return 0;
}
