#include "query/engine/vector.h"

#include "row/type.h"

static Int128 signed_at(const Vector *vector, size_t row)
{
    Int128 wide;

    switch (vector->width) {
    case sizeof(int8_t):
        return ((const int8_t *)vector->data)[row]; /* NOLINT(bugprone-signed-char-misuse) */
    case sizeof(int16_t):
        return ((const int16_t *)vector->data)[row];
    case sizeof(int32_t):
        return ((const int32_t *)vector->data)[row];
    case sizeof(int64_t):
        return ((const int64_t *)vector->data)[row];
    default: /* DuckDB aligns these only to 8 bytes */
        memcpy(&wide, (const uint8_t *)vector->data + row * sizeof wide, sizeof wide);
        return wide;
    }
}

static Int128 integer_at(const Vector *vector, size_t row)
{
    Int128 value = signed_at(vector, row);

    return vector->is_unsigned ? value & (((Int128)1 << 8 * vector->width) - 1) : value;
}

static void get_items(const Vector *vector, size_t row, Arena *arena, Datum *out)
{
    bool is_list = vector->kind == DATUM_LIST;
    ListCell cell =
        is_list ? ((const ListCell *)vector->data)[row] : (ListCell){0, vector->child_count};
    Datum *items = ARENA_ARRAY(arena, Datum, cell.count);

    for (size_t i = 0; i < cell.count; i++)
        vector_get(&vector->children[is_list ? 0 : i], is_list ? cell.first + i : row, arena,
                   &items[i]);
    out->items = items;
    out->count = cell.count;
}

void vector_get(const Vector *vector, size_t row, Arena *arena, Datum *out)
{
    *out = (Datum){
        .kind = vector->kind, .is_null = vector_is_null(vector, row), .scale = vector->scale};
    if (out->is_null)
        return;
    switch (vector->kind) {
    case DATUM_BOOL:
    case DATUM_INTEGER:
    case DATUM_DATE:
    case DATUM_TIME:
    case DATUM_TIMESTAMP:
    case DATUM_TIMESTAMPTZ:
        out->integer = (int64_t)integer_at(vector, row);
        break;
    case DATUM_DECIMAL:
        out->decimal = integer_at(vector, row);
        break;
    case DATUM_FLOAT:
        out->real = ((const float *)vector->data)[row];
        break;
    case DATUM_DOUBLE:
        out->real = ((const double *)vector->data)[row];
        break;
    case DATUM_INTERVAL:
        out->interval = ((const Interval *)vector->data)[row];
        break;
    case DATUM_TEXT:
    case DATUM_BYTES:
        out->bytes = vector_bytes(vector, row);
        break;
    case DATUM_LIST:
    case DATUM_RECORD:
        get_items(vector, row, arena, out);
        break;
    }
}
