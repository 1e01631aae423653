/* The map is each new row's origin, in the order of writing, so building it is one append. To
 * follow rows, all of it is scanned, past a sieve that stays in the processor's cache. */
#include "lake/iceberg/rewrite/row_map.h"

#include <sys/mman.h>

#include "base/scratch.h"

enum {
    SIEVE_BITS_MIN = 1 << 12,
    SIEVE_BITS_MAX = 1 << 23,
    SIEVE_BITS_A_ROW = 64,
};

struct RowMap {
    size_t input_count;
    size_t memory_bytes;
    Buffer held;
    Scratch scratch;
    Slice mapping; /* of a finished map that did not fit in `held` */
    uint64_t *output_rows;
    size_t output_count;
};

/* A bit for each wanted origin, which others share. */
typedef struct {
    uint64_t *words;
    uint32_t mask;
    size_t input; /* whose rows are being added */
} Sieve;

RowMap *row_map_create(size_t input_count, const char *folder, size_t memory_bytes)
{
    RowMap *map = NEW(RowMap);

    *map = (RowMap){input_count, memory_bytes, .scratch = {.folder = folder}};
    return map;
}

static bool spill(RowMap *map, Error *err)
{
    Slice bytes = buffer_slice(&map->held);

    map->held.size = 0;
    return scratch_append(&map->scratch, bytes, err);
}

bool row_map_add(RowMap *map, const Column *origins, Error *err)
{
    buffer_append_slice(&map->held, buffer_slice(&origins->values));
    return map->held.size < map->memory_bytes / 2 || spill(map, err);
}

bool row_map_finish(RowMap *map, const DataFileList *outputs, Error *err)
{
    uint64_t row_count = 0;

    map->output_count = outputs->count;
    map->output_rows = NEW_ARRAY(uint64_t, outputs->count);
    for (size_t i = 0; i < outputs->count; i++)
        row_count += map->output_rows[i] = outputs->items[i]->facts.row_count;
    CHECK(row_count * sizeof(uint64_t) == map->scratch.size + map->held.size);
    if (map->scratch.size == 0)
        return true;
    bool ok = spill(map, err) && scratch_map(&map->scratch, &map->mapping, err);

    buffer_free(&map->held);
    scratch_close(&map->scratch);
    return ok;
}

void row_map_free(RowMap *map)
{
    if (map == NULL)
        return;
    if (map->mapping.size > 0)
        munmap((void *)map->mapping.data, map->mapping.size);
    scratch_close(&map->scratch);
    buffer_free(&map->held);
    free(map->output_rows);
    free(map);
}

/* Neighbouring rows get neighbouring bits, and each input starts somewhere else. */
static inline uint32_t bit_of(const Sieve *sieve, size_t input, uint32_t row)
{
    return ((uint32_t)input * 0x9E3779B1U + row) & sieve->mask;
}

static bool sieve_add(uint32_t row, void *context)
{
    const Sieve *sieve = context;
    uint32_t bit = bit_of(sieve, sieve->input, row);

    sieve->words[bit / 64] |= (uint64_t)1 << bit % 64;
    return true;
}

/* It has no words if no row is wanted. */
static Sieve make_sieve(const RowMap *map, const roaring_bitmap_t *const *rows)
{
    uint64_t count = 0;
    uint32_t bits = SIEVE_BITS_MIN;

    for (size_t i = 0; i < map->input_count; i++)
        count += rows[i] != NULL ? roaring_bitmap_get_cardinality(rows[i]) : 0;
    if (count == 0)
        return (Sieve){0};
    while (bits < SIEVE_BITS_MAX && bits < count * SIEVE_BITS_A_ROW)
        bits *= 2;
    Sieve sieve = {.words = NEW_ARRAY(uint64_t, bits / 64), .mask = bits - 1};

    for (; sieve.input < map->input_count; sieve.input++)
        if (rows[sieve.input] != NULL)
            roaring_iterate(rows[sieve.input], sieve_add, &sieve);
    return sieve;
}

void row_map_follow(const RowMap *map, const roaring_bitmap_t *const *rows, RowMapVisit *visit,
                    void *context)
{
    const uint64_t *next =
        (const void *)(map->mapping.size > 0 ? map->mapping.data : map->held.data);
    Sieve sieve = make_sieve(map, rows);

    for (size_t output = 0; sieve.words != NULL && output < map->output_count; output++) {
        for (uint64_t place = 0; place < map->output_rows[output]; place++, next++) {
            size_t input = *next >> 32;
            uint32_t row = (uint32_t)*next;
            uint32_t bit = bit_of(&sieve, input, row);

            if ((sieve.words[bit / 64] >> bit % 64 & 1) != 0 && rows[input] != NULL &&
                roaring_bitmap_contains(rows[input], row))
                visit(context, output, (uint32_t)place);
        }
    }
    free(sieve.words);
}
