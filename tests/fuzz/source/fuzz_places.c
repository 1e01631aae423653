/* The input is two positions, a line each. Their texts must compare as their parsed forms do. */
#include "base/arena.h"
#include "base/text.h"
#include "source/kafka/positions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool parsed_cover(const char *text, const char *other)
{
    Places own = {0};
    Places wanted = {0};
    bool is_so = true;

    CHECK(places_parse(text, &own) && places_parse(other, &wanted));
    for (size_t i = 0; i < wanted.count; i++)
        is_so &= place_covers(places_require(&own, wanted.items[i].topic), &wanted.items[i]);
    places_free(&own);
    places_free(&wanted);
    return is_so;
}

static void take_apart(const char *text)
{
    Places all = {0};
    Places parts = {0};

    CHECK(places_parse(text, &all));
    for (size_t i = 0; i < all.count; i++)
        places_parse_topic(text, all.items[i].topic, &parts);
    char *whole = places_format(&all);
    char *joined = places_format(&parts);

    CHECK(text_equal(whole, joined));
    free(whole);
    free(joined);
    places_free(&all);
    places_free(&parts);
}

static void compare(const char *a, const char *b)
{
    char *merged = position_merge(a, b);
    char *again = position_merge(merged, merged);

    CHECK(places_cover(a, b) == parsed_cover(a, b));
    CHECK(places_cover(merged, a) && places_cover(merged, b));
    CHECK(text_equal(merged, again));
    CHECK(position_distance(a, a) == 0);
    take_apart(merged);
    free(merged);
    free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    char *first = arena_slice_text(&arena, slice_make(data, size));
    const char *second = first;

    if (strchr(first, '\n') != NULL) {
        second = strchr(first, '\n') + 1;
        first[second - first - 1] = '\0';
    }
    if (position_is_valid(first) && position_is_valid(second))
        compare(first, second);
    arena_free(&arena);
    return 0;
}
