/* The parts of Avro's binary encoding that a Reader lacks. */
#ifndef WALBERG_CODEC_AVRO_BINARY_H
#define WALBERG_CODEC_AVRO_BINARY_H

#include "base/reader.h"

/* A negative length is too large for the reader. */
static inline Slice avro_take_bytes(Reader *bytes)
{
    return reader_slice(bytes, (uint64_t)reader_zigzag(bytes));
}

/* The number of items in the next run of an array or a map. Each takes a byte at least. */
static inline size_t avro_take_run_size(Reader *bytes)
{
    int64_t count = reader_zigzag(bytes);
    uint64_t size = count < 0 ? 0 - (uint64_t)count : (uint64_t)count;

    if (count < 0)
        reader_zigzag(bytes); /* the run's bytes, for those who skip it */
    if (size > bytes->left)
        reader_fail(bytes);
    return bytes->failed ? 0 : size;
}

#endif
