/* The input is a history file. */
#include "source/postgres/timeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_ancestors(const Timeline *timeline)
{
    for (size_t i = 0; i < timeline->ancestor_count; i++) {
        const Ancestor *ancestor = &timeline->ancestors[i];
        char text[LSN_TEXT_SIZE];

        CHECK(i == 0 || timeline->ancestors[i - 1].end <= ancestor->end);
        CHECK(timeline_continues(timeline, ancestor->identity, lsn_format(ancestor->end, text)));
        CHECK(
            ancestor->end == UINT64_MAX ||
            !timeline_continues(timeline, ancestor->identity, lsn_format(ancestor->end + 1, text)));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    Timeline timeline = timeline_make(&arena, "1", 1000, 5);
    Error err;

    if (timeline_parse_history(&timeline, &arena, arena_slice_text(&arena, slice_make(data, size)),
                               &err))
        check_ancestors(&timeline);
    arena_free(&arena);
    return 0;
}
