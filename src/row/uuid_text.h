#ifndef WALBERG_ROW_UUID_TEXT_H
#define WALBERG_ROW_UUID_TEXT_H

#include "row/hex.h"

enum {
    UUID_SIZE = 16,
    UUID_DIGITS = 2 * UUID_SIZE,
    UUID_DASHES = 4,
};

/* With the usual dashes, or with none. */
MUST_CHECK static inline bool uuid_text_parse(Slice text, uint8_t out[UUID_SIZE])
{
    static const uint8_t group_sizes[UUID_DASHES + 1] = {4, 2, 2, 2, 6};
    const uint8_t *next = text.data;

    if (text.size != UUID_DIGITS + UUID_DASHES)
        return text.size == UUID_DIGITS && hex_parse(next, UUID_SIZE, out);
    for (size_t i = 0; i < COUNT_OF(group_sizes); i++) {
        if ((i > 0 && *next++ != '-') || !hex_parse(next, group_sizes[i], out))
            return false;
        next += 2 * group_sizes[i];
        out += group_sizes[i];
    }
    return true;
}

#endif
