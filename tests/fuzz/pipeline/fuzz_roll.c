/* The input is the note of the tables that are behind. It must survive a rewrite. */
#include "base/text.h"
#include "pipeline/roll.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_rewrite(Roll *roll)
{
    const char *note = roll_format_behind(roll, &roll->arena);
    Roll again = {0};
    Error err;

    CHECK(roll_parse_behind(&again, note, &err));
    CHECK(again.entries.count == roll->entries.count);
    CHECK(text_equal(roll_format_behind(&again, &again.arena), note));
    roll_sort(&again);
    for (size_t i = 0; i < roll->entries.count; i++) {
        const RollEntry *found = roll_find(&again, roll->entries.items[i].name);

        CHECK(found != NULL && found->is_behind);
    }
    roll_free(&again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Roll roll = {0};
    Error err;

    if (roll_parse_behind(&roll, arena_slice_text(&roll.arena, slice_make(data, size)), &err))
        check_rewrite(&roll);
    roll_free(&roll);
    return 0;
}
