#include "verify/sighting.h"

#include <math.h>
#define XXH_INLINE_ALL /* for a short value, the call would cost as much as the hash */
#include <xxhash.h>

#include "base/random.h"
#include "base/text.h"
#include "row/format.h"

/* The hashes of values that are present are odd. */
enum {
    HASH_NULL = 2
};

RowShape row_shape_make(const Schema *schema, Arena *arena)
{
    RowShape shape = {schema, schema_copy(schema, arena), schema_has_key(schema), random_u64()};

    for (size_t i = 0; i < schema->count; i++)
        shape.naming.fields[i].is_key |= !shape.has_key;
    return shape;
}

static bool is_nan(Slice bytes)
{
    float narrow;
    double wide;

    CHECK(bytes.data != NULL);
    if (bytes.size == sizeof narrow) {
        memcpy(&narrow, bytes.data, sizeof narrow);
        return isnan(narrow);
    }
    memcpy(&wide, bytes.data, sizeof wide);
    return isnan(wide);
}

/* No reader can tell one NaN from another. */
static Slice plain_bytes(const Column *column, size_t row)
{
    Slice bytes = column_bytes(column, row);
    bool is_float = type_kind_is_real(column->type.kind);

    return is_float && is_nan(bytes) ? (Slice){0} : bytes;
}

/* No two values, and no two runs of them, give the same bytes. */
static void append_value(Buffer *out, const Column *column, size_t row)
{
    buffer_append_byte(out, (uint8_t)column_state(column, row));
    if (column_state(column, row) != VALUE_PRESENT)
        return;
    if (column->elements == NULL) {
        Slice bytes = plain_bytes(column, row);

        buffer_append_varint(out, bytes.size);
        buffer_append_slice(out, bytes);
        return;
    }
    buffer_append_varint(out, column_end(column, row) - column_start(column, row));
    for (size_t at = column_start(column, row); at < column_end(column, row); at++)
        append_value(out, column->elements, at);
}

static uint64_t hash_value(const Column *column, size_t row, uint64_t seed, Buffer *scratch)
{
    if (column_state(column, row) != VALUE_PRESENT)
        return column_state(column, row) == VALUE_NULL ? HASH_NULL : HASH_UNCHANGED;
    scratch->size = 0;
    if (column->elements != NULL)
        append_value(scratch, column, row);
    Slice bytes = column->elements != NULL ? buffer_slice(scratch) : plain_bytes(column, row);

    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed) | 1;
}

/* Among billions of rows, two keys would share a hash of 64 bits. */
static RowKey hash_key(const RowShape *shape, const Batch *rows, size_t row, const uint64_t *values,
                       Buffer *scratch)
{
    scratch->size = 0;
    for (size_t i = 0; i < rows->column_count; i++)
        if (shape->schema->fields[i].is_key)
            append_value(scratch, &rows->columns[i], row);
    Slice bytes = shape->has_key ? buffer_slice(scratch)
                                 : slice_make(values, rows->column_count * sizeof *values);
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, shape->seed);

    return (RowKey){hash.low64, hash.high64};
}

void row_hashes_compute(RowHashes *hashes, const RowShape *shape, const Batch *rows)
{
    size_t width = rows->column_count;
    uint64_t *values =
        (void *)buffer_reserve(&hashes->values, rows->count * width * sizeof *values);
    RowKey *keys = (void *)buffer_reserve(&hashes->keys, rows->count * sizeof *keys);

    for (size_t i = 0; i < width; i++)
        for (size_t row = 0; row < rows->count; row++)
            values[row * width + i] =
                hash_value(&rows->columns[i], row, shape->seed, &hashes->scratch);
    for (size_t row = 0; row < rows->count; row++)
        keys[row] = hash_key(shape, rows, row, &values[row * width], &hashes->scratch);
}

void row_hashes_free(RowHashes *hashes)
{
    buffer_free(&hashes->keys);
    buffer_free(&hashes->values);
    buffer_free(&hashes->scratch);
}

Sighting sighting_of(const RowHashes *hashes, const Batch *rows, size_t row, Side side)
{
    const RowKey *keys = (const void *)hashes->keys.data;
    const uint64_t *values = (const void *)hashes->values.data;

    return (Sighting){keys[row], &values[row * rows->column_count], 1, side, NULL, rows, row};
}

const char *sighting_key_text(const Sighting *sighting, const RowShape *shape, Arena *arena)
{
    Buffer text = {0};
    Buffer start = {0};

    if (sighting->key_text != NULL)
        return sighting->key_text;
    format_key(&shape->naming, sighting->rows, sighting->row, &text);
    if (text.size > KEY_TEXT_WHOLE_MAX) {
        text.size = KEY_TEXT_WHOLE_MAX;
        buffer_append_text(&text, "...");
        text_append_json(&start, buffer_slice(&text));
    }
    const char *kept = arena_slice_text(arena, buffer_slice(start.size > 0 ? &start : &text));

    buffer_free(&text);
    buffer_free(&start);
    return kept;
}
