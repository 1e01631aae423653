/* The input is the history's note of records that may be ahead. It must survive a rewrite. */
#include "pipeline/ahead.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Ahead first = {0};
    Ahead second = {0};
    Error err;

    if (ahead_parse(arena_slice_text(&arena, slice_make(data, size)), &first, &err)) {
        char *text = ahead_format(&first);

        CHECK(ahead_parse(text, &second, &err));
        CHECK(slice_equal(slice_make(first.items, first.count * sizeof(AheadRecord)),
                          slice_make(second.items, second.count * sizeof(AheadRecord))));
        free(text);
    }
    free(first.items);
    free(second.items);
    arena_free(&arena);
    return 0;
}
