#include "source/lsn.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HALF_DIGITS_MAX = 8
};

const char *lsn_format(Lsn lsn, char out[LSN_TEXT_SIZE])
{
    (void)snprintf(out, LSN_TEXT_SIZE, "%" PRIX32 "/%" PRIX32, (uint32_t)(lsn >> 32),
                   (uint32_t)lsn);
    return out;
}

/* The count of hex digits that stand before `end`, or 0 if the text is anything else. */
static size_t half_size(const char *text, char end)
{
    size_t size = strspn(text, "0123456789abcdefABCDEF");

    return size <= HALF_DIGITS_MAX && text[size] == end ? size : 0;
}

bool lsn_parse(const char *text, Lsn *out)
{
    size_t high_size = half_size(text, '/');

    if (high_size == 0 || half_size(text + high_size + 1, '\0') == 0)
        return false;
    *out = strtoull(text, NULL, 16) << 32 | strtoull(text + high_size + 1, NULL, 16);
    return true;
}
