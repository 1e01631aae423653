/* Numbers and lengths as Postgres's binary formats have them. */
#ifndef WALBERG_QUERY_VALUES_BIG_ENDIAN_H
#define WALBERG_QUERY_VALUES_BIG_ENDIAN_H

#include "base/buffer.h"
#include "base/reader.h"

#define NULL_LENGTH UINT32_MAX

static inline void store_be32(uint8_t *out, uint32_t value)
{
    value = __builtin_bswap32(value);
    memcpy(out, &value, sizeof value);
}

static inline void append_be16(Buffer *out, uint16_t value)
{
    value = __builtin_bswap16(value);
    buffer_append(out, &value, sizeof value);
}

static inline void append_be32(Buffer *out, uint32_t value)
{
    store_be32(buffer_extend(out, sizeof value), value);
}

static inline void append_be64(Buffer *out, uint64_t value)
{
    value = __builtin_bswap64(value);
    buffer_append(out, &value, sizeof value);
}

static inline void append_be_float(Buffer *out, float value)
{
    uint32_t bits;

    memcpy(&bits, &value, sizeof bits);
    append_be32(out, bits);
}

static inline void append_be_double(Buffer *out, double value)
{
    uint64_t bits;

    memcpy(&bits, &value, sizeof bits);
    append_be64(out, bits);
}

static inline float reader_be_float(Reader *reader)
{
    uint32_t bits = reader_u32_be(reader);
    float value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double reader_be_double(Reader *reader)
{
    uint64_t bits = reader_u64_be(reader);
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Around a value that follows its length. The first returns where the value starts. */
static inline size_t length_begin(Buffer *out)
{
    (void)buffer_extend(out, sizeof(uint32_t));
    return out->size;
}

static inline void length_end(Buffer *out, size_t start)
{
    store_be32(out->data + start - sizeof(uint32_t), (uint32_t)(out->size - start));
}

#endif
