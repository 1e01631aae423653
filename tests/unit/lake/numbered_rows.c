#include "unit/lake/numbered_rows.h"

#include <math.h>
#include <xxhash.h>

typedef LIST(uint64_t) Digests;

/* Sizes on both sides of what a key holds exactly, and of what its hash takes in one piece. */
static void append_text(Column *column, int32_t cell)
{
    static const size_t paddings[] = {0, 1, 11, 12, 13, 14, 40, 1500};
    size_t padding = cell >= CELL_LARGE ? LARGE_VALUE_BYTES : paddings[cell % 8];

    if (cell > 1) {
        memset(buffer_extend(&column->values, padding), 'a' + cell % 3, padding);
        buffer_printf(&column->values, "%d", cell);
    }
    column_end_value(column);
}

static void append_real(Column *column, int32_t cell)
{
    static const double special[] = {0.0, -0.0, NAN, INFINITY};
    double wide = cell <= (int32_t)COUNT_OF(special) ? special[cell - 1] : cell / 4.0;
    float narrow = (float)wide;

    column_append_fixed(column, column->width == sizeof wide ? (void *)&wide : &narrow,
                        column->width);
}

static void append_cell(Column *column, int32_t cell)
{
    TypeKind kind = column->type.kind;
    Int128 number = cell % 2 == 0 ? cell : -cell;

    if (cell == CELL_NULL || cell == CELL_UNCHANGED) {
        column_append_absent(column, cell == CELL_NULL ? VALUE_NULL : VALUE_UNCHANGED);
    } else if (column->elements != NULL) {
        for (int32_t rest = cell - 1; rest > 0; rest /= 4)
            append_cell(column->elements, rest % 4);
        column_end_value(column);
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            if (column->type.members->fields[i].name[0] != LATE_MEMBER_MARK)
                append_cell(&column->members[i], (cell - 1) / (int32_t)(i + 1));
        column_end_struct(column);
    } else if (column->width == 0) {
        append_text(column, cell);
    } else if (kind == TYPE_FLOAT || kind == TYPE_DOUBLE) {
        append_real(column, cell);
    } else {
        number = kind == TYPE_BOOLEAN ? cell % 2 : number;
        column_append_fixed(column, &number, column->width);
    }
}

void numbered_append(Batch *batch, NumberedRow row)
{
    CHECK(batch->column_count <= NUMBERED_COLUMNS_MAX);
    for (size_t i = 0; i < batch->column_count; i++)
        append_cell(&batch->columns[i], row.cells[i]);
    batch_end_row(batch);
}

void numbered_change(ChangeBatch *changes, ChangeKind kind, NumberedRow row)
{
    numbered_append(&changes->rows, row);
    buffer_append_byte(&changes->kinds, (uint8_t)kind);
}

static uint64_t digest_value(const Column *column, size_t row, uint64_t digest)
{
    if (column_state(column, row) != VALUE_PRESENT)
        return XXH3_64bits_withSeed("", 0, digest + column_state(column, row));
    for (size_t i = 0; i < column->member_count; i++)
        digest = digest_value(&column->members[i], row, digest);
    if (column->members != NULL)
        return digest;
    if (column->elements == NULL) {
        Slice bytes = column_bytes(column, row);

        return XXH3_64bits_withSeed(bytes.data, bytes.size, digest);
    }
    for (size_t at = column_start(column, row); at < column_end(column, row); at++)
        digest = digest_value(column->elements, at, digest);
    return XXH3_64bits_withSeed("", 0, ~digest);
}

static bool digest_rows(void *context, const Batch *rows)
{
    Digests *digests = context;

    for (size_t row = 0; row < rows->count; row++) {
        uint64_t digest = 0;

        for (size_t i = 0; i < rows->column_count; i++)
            digest = digest_value(&rows->columns[i], row, digest);
        LIST_PUSH(digests, digest);
    }
    return true;
}

static int compare_digests(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t));
}

void numbered_expect(Rig *rig, const NumberedRow *rows, size_t count)
{
    numbered_expect_as(rig, table_schema(rig->table), rows, count);
}

void numbered_expect_as(Rig *rig, const Schema *schema, const NumberedRow *rows, size_t count)
{
    Digests expected = {0};
    Digests found = {0};
    Batch batch;

    batch_init(&batch, schema);
    for (size_t i = 0; i < count; i++) {
        batch_clear(&batch);
        numbered_append(&batch, rows[i]);
        digest_rows(&expected, &batch);
    }
    batch_free(&batch);
    RIG_OK(rig, table_scan(rig->table, digest_rows, &found, &rig->err));
    assert_int_equal(found.count, count);
    if (found.items != NULL && expected.items != NULL) {
        qsort(expected.items, count, sizeof(uint64_t), compare_digests);
        qsort(found.items, count, sizeof(uint64_t), compare_digests);
        assert_true(memcmp(found.items, expected.items, count * sizeof(uint64_t)) == 0);
    }
    free(expected.items);
    free(found.items);
}
