#include "query/values/quoting.h"

#include "base/scan.h"

/* `specials` call for quotes, as do spaces, quotes and backslashes. An
 * escape is a backslash, or else the same byte again. */
static void quote(Buffer *out, size_t start, const char *specials, bool doubles, bool is_forced)
{
    size_t size = out->size - start;
    size_t escapes = 0;

    for (size_t i = start; i < out->size; i++) {
        uint8_t byte = out->data[i];

        escapes += byte == '"' || byte == '\\';
        is_forced = is_forced || ascii_is_space(byte) || ascii_is_among(byte, specials);
    }
    if (!is_forced && size > 0 && escapes == 0)
        return;
    uint8_t *next = buffer_extend(out, escapes + 2) + escapes + 2;

    *--next = '"';
    while (size-- > 0) {
        uint8_t byte = out->data[start + size];

        *--next = byte;
        if (byte == '"' || byte == '\\')
            *--next = doubles ? byte : '\\';
    }
    *--next = '"';
}

void quote_element(Buffer *out, size_t start, char delimiter)
{
    const char specials[] = {'{', '}', delimiter, '\0'};
    bool is_null = out->size == start + 4 && ascii_spells(slice_make(out->data + start, 4), "null");

    quote(out, start, specials, false, is_null);
}

void quote_field(Buffer *out, size_t start)
{
    quote(out, start, "(),", true, false);
}

void quote_bound(Buffer *out, size_t start)
{
    quote(out, start, "()[],", true, false);
}
