#include "codec/base64.h"

#include <openssl/evp.h>

#include "base/memory.h"

void base64_format(Slice bytes, Buffer *out)
{
    CHECK(bytes.size < GIB);
    uint8_t *room = buffer_reserve(out, bytes.size / 3 * 4 + 5);

    out->size += (size_t)EVP_EncodeBlock(room, bytes.data, (int)bytes.size);
}

/* OpenSSL passes over white space at the ends, and takes padding anywhere as zeroes. */
bool base64_parse(Slice text, Buffer *out)
{
    if (text.size == 0)
        return true;
    if (text.size % 4 != 0 || text.size >= GIB)
        return false;
    size_t size = text.size / 4 * 3;
    size_t padding = text.data[text.size - 1] != '=' ? 0 : text.data[text.size - 2] != '=' ? 1 : 2;

    if (memchr(text.data, '=', text.size - padding) != NULL ||
        EVP_DecodeBlock(buffer_reserve(out, size), text.data, (int)text.size) != (int)size)
        return false;
    out->size += size - padding;
    return true;
}
