/* What names a row, as 128 bits.
 *
 * A key whose fields are all required and of fixed width, 16 bytes at most together, is packed
 * exactly, and integers keep their order. Any other is spelled out as bytes. A spelling of up to 15
 * bytes is stored exactly, with its size in the last byte. A longer one is hashed, and a bit that
 * no size has tells the two apart. A multiset's key is its whole row.
 *
 * Values are the same if their bits are, so -0 is not 0. The exception is NaN, whose payload other
 * engines drop when they rewrite a file. */
#ifndef WALBERG_LAKE_ICEBERG_INDEX_KEY_H
#define WALBERG_LAKE_ICEBERG_INDEX_KEY_H

#include "row/batch.h"

typedef struct {
    uint64_t high;
    uint64_t low;
} Key;

/* A row and its key. What the two numbers count is up to the holder. */
typedef struct {
    Key key;
    uint32_t file;
    uint32_t row;
} KeyEntry;

typedef struct {
    Schema fields;   /* those of the key; their names and members are borrowed */
    size_t *columns; /* where each is in a batch */
    bool is_multiset;
    bool is_packed;
    uint64_t seed;
    uint64_t definition; /* differs between codecs whose keys cannot be compared */
} KeyCodec;

/* For batches of `schema`, which must outlive the codec. */
void key_codec_init(KeyCodec *codec, const Schema *schema, uint64_t seed);
void key_codec_free(KeyCodec *codec);

/* Sets the key of each of `entries` to that of its `row` in `batch`. Fails with ERROR_DECISION if a
 * required value is absent, or any is unchanged. */
MUST_CHECK bool key_encode(const KeyCodec *codec, const Batch *batch, KeyEntry *entries,
                           size_t count, Error *err);

static inline bool key_equal(Key a, Key b)
{
    return a.low == b.low && a.high == b.high;
}

static inline Uint128 key_number(Key key)
{
    return (Uint128)key.high << 64 | key.low;
}

static inline bool key_less(Key a, Key b)
{
    return key_number(a) < key_number(b);
}

#endif
