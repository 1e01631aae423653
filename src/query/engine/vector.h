/* A view of one column of a batch of DuckDB's rows, which needs none of its headers. */
#ifndef WALBERG_QUERY_ENGINE_VECTOR_H
#define WALBERG_QUERY_ENGINE_VECTOR_H

#include "base/arena.h"
#include "query/values/datum.h"

typedef struct Vector Vector;

enum {
    TEXT_CELL_SIZE = 16
};

/* A list's value in `data`: where its items lie among the elements. */
typedef struct {
    uint64_t first;
    uint64_t count;
} ListCell;

struct Vector {
    DatumKind kind;
    uint8_t width; /* the bytes of each value in `data` */
    uint8_t scale;
    bool is_unsigned;
    void *data;
    uint64_t *validity; /* a bit for each row that is not NULL; may be NULL if none is */
    Vector *children;   /* a list's elements, or a record's fields */
    size_t child_count;
};

static inline bool vector_is_null(const Vector *vector, size_t row)
{
    return vector->validity != NULL && (vector->validity[row / 64] >> (row % 64) & 1) == 0;
}

/* Of text or bytes. A short value lies in its 16 bytes, and a longer one is pointed to. */
static inline Slice vector_bytes(const Vector *vector, size_t row)
{
    const uint8_t *cell = (const uint8_t *)vector->data + row * TEXT_CELL_SIZE;
    const uint8_t *data = cell + 4;
    uint32_t size;

    memcpy(&size, cell, sizeof size);
    if (size > 12)
        memcpy(&data, cell + 8, sizeof data);
    return (Slice){data, size};
}

/* The items of a list or a record are put in `arena`. */
void vector_get(const Vector *vector, size_t row, Arena *arena, Datum *out);

#endif
