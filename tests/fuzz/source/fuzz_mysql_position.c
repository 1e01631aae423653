/* The input is two positions, with a semicolon between them. */
#include "base/arena.h"
#include "base/text.h"
#include "source/mysql_position.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Its text reads back as the same, and it is written in only one way. */
static void rewrite(const char *text)
{
    char *written = my_merge("none", text);
    char *again = my_merge(written, written);

    CHECK(my_covers(written, text) && my_covers(text, written));
    CHECK(text_equal(written, again));
    free(written);
    free(again);
}

static void compare(const char *a, const char *b)
{
    char *merged = my_merge(a, b);
    char *reversed = my_merge(b, a);

    CHECK(my_covers(merged, b) && my_distance(merged, b) == 0);
    CHECK(my_covers(merged, a) == my_covers(reversed, b));
    CHECK(my_covers(a, merged) == my_covers(a, b));
    CHECK(my_distance(a, b) == 0 || !my_covers(a, b));
    rewrite(merged);
    free(merged);
    free(reversed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    char *second = arena_slice_text(&arena, slice_make(data, size));
    const char *first = strsep(&second, ";");

    if (my_is_position(first)) {
        rewrite(first);
        if (second != NULL && my_is_position(second))
            compare(first, second);
    }
    arena_free(&arena);
    return 0;
}
