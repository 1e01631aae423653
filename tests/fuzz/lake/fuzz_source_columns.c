/* The input is the note that describes a source's columns. What is read must survive a rewrite. */
#include "base/text.h"
#include "lake/source_columns.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    SourceColumns columns;
    Error err;

    if (source_columns_parse(arena_slice_text(&arena, slice_make(data, size)), &arena, &columns,
                             &err)) {
        char *first = source_columns_format(columns);

        CHECK(source_columns_parse(first, &arena, &columns, &err));
        char *second = source_columns_format(columns);

        CHECK(text_equal(first, second));
        free(first);
        free(second);
    }
    arena_free(&arena);
    return 0;
}
