#include "query/functions/characters.h"

#include "row/hex.h"

size_t slice_find(Slice text, size_t start, Slice part)
{
    if (part.size == 0 || part.size > text.size - start)
        return text.size;
    const uint8_t *found = memmem(text.data + start, text.size - start, part.data, part.size);

    return found ? (size_t)(found - text.data) : text.size;
}

size_t characters_count(Slice text)
{
    size_t count = 0;

    for (size_t at = 0; at < text.size; at++)
        count += (text.data[at] & 0xC0) != 0x80;
    return count;
}

uint32_t character_take(Slice text, size_t *at)
{
    size_t end = characters_skip(text, *at, 1);
    size_t size = MIN_OF(end - *at, 4);
    uint32_t code = text.data[*at] & (size == 1 ? 0xFFU : 0x7FU >> size);

    for (size_t i = 1; i < size; i++)
        code = code << 6 | (text.data[*at + i] & 0x3FU);
    *at = end;
    return code;
}

void character_append(Buffer *out, uint32_t code)
{
    unsigned more = (unsigned)((code >= 0x80) + (code >= 0x800) + (code >= 0x10000));

    buffer_append_byte(out, (uint8_t)(more == 0 ? code : 0xFF80U >> more | code >> (6 * more)));
    while (more-- > 0)
        buffer_append_byte(out, (uint8_t)(0x80 | (code >> (6 * more) & 0x3F)));
}

int hex_digit_value(uint8_t digit)
{
    return hex_values[digit] & IS_HEX ? hex_values[digit] & 0x0F : -1;
}
