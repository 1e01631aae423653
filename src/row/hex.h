#ifndef WALBERG_ROW_HEX_H
#define WALBERG_ROW_HEX_H

#include "base/buffer.h"

enum {
    IS_HEX = 0x10
};

/* A digit's value plus IS_HEX, and 0 for every other byte. */
extern const uint8_t hex_values[UINT8_MAX + 1];

/* Makes `size` bytes of twice as many digits. */
MUST_CHECK static inline bool hex_parse(const uint8_t *digits, size_t size, uint8_t *out)
{
    unsigned all_hex = IS_HEX;

    for (size_t i = 0; i < size; i++) {
        unsigned high = hex_values[digits[2 * i]];
        unsigned low = hex_values[digits[2 * i + 1]];

        all_hex &= high & low;
        out[i] = (uint8_t)(high << 4 | (low & 0x0F));
    }
    return all_hex != 0;
}

/* In lower case. */
void hex_append(Buffer *out, Slice bytes);

/* The same of 16 bytes, with the usual dashes. */
void hex_append_uuid(Buffer *out, const uint8_t *bytes);

#endif
