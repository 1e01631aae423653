#include "query/values/lexeme.h"

#include "base/scan.h"

enum {
    LEXEME_SIZE_MAX = 2046 /* as in Postgres */
};

bool lexeme_take(Slice *text, const char *stops, Buffer *out)
{
    size_t start = out->size;
    bool is_open = scan_byte(text, '\'');

    while (text->size > 0) {
        uint8_t byte = text->data[0];

        if (!is_open && (ascii_is_space(byte) || ascii_is_among(byte, stops) ||
                         (byte == ':' && out->size > start)))
            break;
        (void)scan_next(text);
        if (is_open && byte == '\'' && !scan_byte(text, '\'')) {
            is_open = false;
            break;
        }
        if (byte == '\\')
            byte = text->size > 0 ? scan_next(text) : 0;
        if (byte == 0)
            return false;
        buffer_append_byte(out, byte);
    }
    return !is_open && out->size > start && out->size - start <= LEXEME_SIZE_MAX;
}

void lexeme_print(Buffer *out, const char *lexeme)
{
    buffer_append_byte(out, '\'');
    for (; *lexeme != '\0'; lexeme++) {
        if (*lexeme == '\'' || *lexeme == '\\')
            buffer_append_byte(out, (uint8_t)*lexeme);
        buffer_append_byte(out, (uint8_t)*lexeme);
    }
    buffer_append_byte(out, '\'');
}

bool lexeme_take_weight(Slice *text, unsigned *out)
{
    if (!ascii_is_among(scan_peek(text), "ABCDabcd"))
        return false;
    *out = (unsigned)('d' - ascii_lower(scan_next(text)));
    return true;
}
