/* Whoever may commit to a group can leave a letter. What is read from one must survive another. */
#include "base/arena.h"
#include "base/text.h"
#include "source/kafka/broker/letter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct {
    LIST(const char *) messages;
    Arena arena;
} Heard;

static void hear(void *context, const char *message)
{
    Heard *heard = context;

    CHECK(message[0] != '\0' && text_is_ascii(slice_of_text(message)));
    LIST_PUSH(&heard->messages, arena_text(&heard->arena, message));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Heard heard = {0};
    Buffer letter = {0};
    size_t next = 0;
    Error err;

    letter_read(slice_make(data, size), hear, &heard);
    size_t count = heard.messages.count;

    CHECK(letter_write((TextList){heard.messages.items, count}, &next, &letter, &err));
    letter_read(buffer_slice(&letter), hear, &heard);
    CHECK(next == count && heard.messages.count == 2 * count);
    for (size_t i = 0; i < count; i++)
        CHECK(text_equal(heard.messages.items[i], heard.messages.items[count + i]));
    buffer_free(&letter);
    free(heard.messages.items);
    arena_free(&heard.arena);
    return 0;
}
