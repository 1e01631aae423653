#include "row/hex.h"

const uint8_t hex_values[UINT8_MAX + 1] = {
    ['0'] = 0x10, ['1'] = 0x11, ['2'] = 0x12, ['3'] = 0x13, ['4'] = 0x14, ['5'] = 0x15,
    ['6'] = 0x16, ['7'] = 0x17, ['8'] = 0x18, ['9'] = 0x19, ['a'] = 0x1A, ['b'] = 0x1B,
    ['c'] = 0x1C, ['d'] = 0x1D, ['e'] = 0x1E, ['f'] = 0x1F, ['A'] = 0x1A, ['B'] = 0x1B,
    ['C'] = 0x1C, ['D'] = 0x1D, ['E'] = 0x1E, ['F'] = 0x1F,
};

void hex_append(Buffer *out, Slice bytes)
{
    static const uint8_t digits[] = "0123456789abcdef";
    uint8_t *next = buffer_extend(out, 2 * bytes.size);

    for (size_t i = 0; i < bytes.size; i++) {
        *next++ = digits[bytes.data[i] >> 4];
        *next++ = digits[bytes.data[i] & 0x0F];
    }
}

void hex_append_uuid(Buffer *out, const uint8_t *bytes)
{
    static const uint8_t group_sizes[] = {4, 2, 2, 2, 6};

    for (size_t i = 0; i < COUNT_OF(group_sizes); i++) {
        if (i > 0)
            buffer_append_byte(out, '-');
        hex_append(out, slice_make(bytes, group_sizes[i]));
        bytes += group_sizes[i];
    }
}
