#include "row/gather.h"

enum {
    BLOCK_ROWS_MAX = 8192,
    SHORT_STRING_MAX = 16,
};

/* One column of the rows. Inlining leaves only one of the two ways to name them. */
typedef struct {
    const RowPick *picks; /* NULL if `view` has them */
    RowView view;
    size_t column;
    size_t count;
} Chosen;

SPECIALISED const Column *column_of(Chosen chosen, size_t index)
{
    const Column *columns = chosen.picks ? chosen.picks[index].columns : chosen.view.batch->columns;

    return &columns[chosen.column];
}

SPECIALISED size_t row_of(Chosen chosen, size_t index)
{
    return chosen.picks ? chosen.picks[index].row : row_view_at(chosen.view, index);
}

static size_t span_size(const Column *column, size_t first, size_t count)
{
    if (column->width > 0)
        return count * (sizeof(uint8_t) + column->width);
    if (column->members != NULL) {
        size_t size = count * sizeof(uint8_t);

        for (size_t i = 0; i < column->member_count; i++)
            size += span_size(&column->members[i], first, count);
        return size;
    }
    size_t start = column_start(column, first);
    size_t length = column_start(column, first + count) - start;

    return count * (sizeof(uint8_t) + sizeof(uint32_t)) +
           (column->elements != NULL ? span_size(column->elements, start, length) : length);
}

size_t row_view_size(RowView view)
{
    size_t size = 0;

    for (size_t i = 0; i < view.batch->column_count; i++) {
        const Column *column = &view.batch->columns[i];

        if (view.rows == NULL || column->width > 0)
            size += span_size(column, view.first, view.count);
        else
            for (size_t at = 0; at < view.count; at++)
                size += span_size(column, row_view_at(view, at), 1);
    }
    return size;
}

RowView row_view_take_block(RowView *view, size_t bytes_max)
{
    size_t usual_row_bytes = batch_size(view->batch) / MAX_OF(view->batch->count, (size_t)1) + 1;
    size_t likely_count = MIN_OF(bytes_max / usual_row_bytes * 7 / 8 + 1, (size_t)BLOCK_ROWS_MAX);
    RowView block = *view;

    block.count = MIN_OF(block.count, likely_count);
    while (block.count > 1 && row_view_size(block) > bytes_max)
        block.count /= 2;
    return row_view_take(view, block.count);
}

SPECIALISED void gather_states(Column *out, Chosen chosen)
{
    uint8_t *states = buffer_extend(&out->states, chosen.count);
    size_t absent_count = 0;

    for (size_t i = 0; i < chosen.count; i++) {
        uint8_t state = column_of(chosen, i)->states.data[row_of(chosen, i)];

        states[i] = state;
        absent_count += state != VALUE_PRESENT;
    }
    out->absent_count += absent_count;
    out->count += chosen.count;
}

SPECIALISED void gather_fixed(Column *out, Chosen chosen, size_t width)
{
    uint8_t *values = buffer_extend(&out->values, chosen.count * width);

    for (size_t i = 0; i < chosen.count; i++)
        memcpy(values + i * width, column_of(chosen, i)->values.data + row_of(chosen, i) * width,
               width);
}

SPECIALISED void gather_strings(Column *out, Chosen chosen)
{
    uint8_t *ends = buffer_extend(&out->ends, chosen.count * sizeof(uint32_t));

    for (size_t i = 0; i < chosen.count; i++) {
        const Column *from = column_of(chosen, i);
        size_t start = column_start(from, row_of(chosen, i));
        size_t size = column_end(from, row_of(chosen, i)) - start;
        uint8_t *room = buffer_reserve(&out->values, size + SHORT_STRING_MAX);
        uint32_t end = (uint32_t)(out->values.size += size);

        /* A copy of constant size is no call, and what it takes too much is overwritten. */
        if (size <= SHORT_STRING_MAX && start + SHORT_STRING_MAX <= from->values.size)
            memcpy(room, from->values.data + start, SHORT_STRING_MAX);
        else if (size > 0)
            memcpy(room, from->values.data + start, size);
        memcpy(ends + i * sizeof end, &end, sizeof end);
    }
    CHECK(out->values.size <= COLUMN_BYTES_MAX);
}

SPECIALISED void gather_composites(Column *out, Chosen chosen)
{
    for (size_t i = 0; i < chosen.count; i++)
        column_append_span(out, column_of(chosen, i), row_of(chosen, i), 1);
}

SPECIALISED void gather_column(Column *out, Chosen chosen)
{
    if (!type_is_primitive(out->type)) {
        gather_composites(out, chosen);
        return;
    }
    gather_states(out, chosen);
    switch (out->width) {
    case 0:
        gather_strings(out, chosen);
        break;
    case sizeof(uint8_t):
        gather_fixed(out, chosen, sizeof(uint8_t));
        break;
    case sizeof(int32_t):
        gather_fixed(out, chosen, sizeof(int32_t));
        break;
    case sizeof(int64_t):
        gather_fixed(out, chosen, sizeof(int64_t));
        break;
    case sizeof(Int128):
        gather_fixed(out, chosen, sizeof(Int128));
        break;
    default:
        UNREACHABLE();
    }
}

void gather_view(Batch *out, RowView view)
{
    for (size_t i = 0; i < out->column_count; i++) {
        if (view.rows == NULL)
            column_append_span(&out->columns[i], &view.batch->columns[i], view.first, view.count);
        else
            gather_column(&out->columns[i], (Chosen){NULL, view, i, view.count});
    }
    out->count += view.count;
}

void gather_picks(Batch *out, const RowPick *picks, size_t count)
{
    CHECK(picks != NULL);
    for (size_t i = 0; i < out->column_count; i++)
        gather_column(&out->columns[i], (Chosen){.picks = picks, .column = i, .count = count});
    out->count += count;
}
