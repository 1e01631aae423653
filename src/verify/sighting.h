/* Rows as they are compared: a hash of the key, and one of each value. */
#ifndef WALBERG_VERIFY_SIGHTING_H
#define WALBERG_VERIFY_SIGHTING_H

#include "row/batch.h"

/* Of a table with no key, it is a hash of the whole row. */
typedef struct {
    uint64_t low;
    uint64_t high;
} RowKey;

enum {
    HASH_UNCHANGED = 0,       /* of a value that an update left out, and of no other */
    KEY_TEXT_WHOLE_MAX = 256, /* a longer key is cut */
    KEY_TEXT_BYTES_MAX = 2 * KEY_TEXT_WHOLE_MAX + 16,
};

/* Plain data, which threads may share. */
typedef struct {
    const Schema *schema;
    Schema naming; /* the same, with every field in the key if none is */
    bool has_key;
    uint64_t seed;
} RowShape;

RowShape row_shape_make(const Schema *schema, Arena *arena);

/* Zeroed is empty. */
typedef struct {
    Buffer keys;
    Buffer values;
    Buffer scratch;
} RowHashes;

/* Replaces them with those of `rows`. */
void row_hashes_compute(RowHashes *hashes, const RowShape *shape, const Batch *rows);
void row_hashes_free(RowHashes *hashes);

typedef enum {
    SIDE_LAKE,
    SIDE_SOURCE,
} Side;

/* One side has `count` more of this row. The count of a row that a change removes is negative. */
typedef struct {
    RowKey key;
    const uint64_t *values; /* a hash for each column; NULL if the key says all that is known */
    int64_t count;
    Side side;
    const char *key_text; /* if it is NULL, the key is that of the row below */
    const Batch *rows;
    size_t row;
} Sighting;

/* `hashes` are those of `rows`, and it borrows from both. */
Sighting sighting_of(const RowHashes *hashes, const Batch *rows, size_t row, Side side);

/* A JSON object of the key's values; or, if that is long, a JSON string of its start. */
const char *sighting_key_text(const Sighting *sighting, const RowShape *shape, Arena *arena);

/* Any thread may call it. */
typedef void SightingVisit(void *context, const Sighting *sighting);

#endif
