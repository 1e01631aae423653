/* Steps through UTF-8 by characters. Bytes that are not UTF-8 give rubbish, but safely. */
#ifndef WALBERG_QUERY_FUNCTIONS_CHARACTERS_H
#define WALBERG_QUERY_FUNCTIONS_CHARACTERS_H

#include "base/buffer.h"
#include "base/scan.h"

static inline Slice slice_from(Slice text, size_t start)
{
    return start == 0 ? text : slice_make(text.data + start, text.size - start);
}

static inline Slice slice_between(Slice text, size_t start, size_t end)
{
    return slice_make(slice_from(text, start).data, end - start);
}

/* Where `part` is next found from `start` on, or the size of the text. */
size_t slice_find(Slice text, size_t start, Slice part);

size_t characters_count(Slice text);

/* The offset that is `count` characters after `start`, or the size of the text. */
static inline size_t characters_skip(Slice text, size_t start, int64_t count)
{
    for (; count > 0 && start < text.size; count--)
        do
            start++;
        while (start < text.size && (text.data[start] & 0xC0) == 0x80);
    return start;
}

/* Reads the character at `*at`, which is before the end, and moves past it. */
uint32_t character_take(Slice text, size_t *at);
void character_append(Buffer *out, uint32_t code);

/* -1 if it is no such digit. */
int hex_digit_value(uint8_t digit);

#endif
