#include "source/kafka/broker/letter.h"

#include "base/text.h"

#define HEADING "walberg 1\n"

bool letter_write(TextList messages, size_t *next, Buffer *out, Error *err)
{
    size_t written = 0;

    buffer_append_text(out, HEADING);
    for (; written < messages.count; written++) {
        const char *message = messages.items[(*next + written) % messages.count];

        if (out->size + strlen(message) >= LETTER_BYTES_MAX)
            break;
        buffer_printf(out, "%s\n", message);
    }
    *next += written;
    if (written > 0 || messages.count == 0)
        return true;
    error_set(err, ERROR_FATAL, "a request is too long to be sent through Kafka");
    return error_hint(err, "stop sync, and run resync again");
}

static bool is_plain(Slice line)
{
    return line.size > 0 && text_is_ascii(line) && memchr(line.data, '\0', line.size) == NULL;
}

void letter_read(Slice letter, MessageHandler *handle, void *context)
{
    Buffer message = {0};
    size_t at = strlen(HEADING);

    if (letter.size < at || letter.size > LETTER_BYTES_MAX || memcmp(letter.data, HEADING, at) != 0)
        return;
    for (const uint8_t *end; (end = memchr(letter.data + at, '\n', letter.size - at)) != NULL;) {
        Slice line = slice_make(letter.data + at, (size_t)(end - letter.data) - at);

        at += line.size + 1;
        if (!is_plain(line))
            continue;
        message.size = 0;
        buffer_append_slice(&message, line);
        handle(context, buffer_text(&message));
    }
    buffer_free(&message);
}
