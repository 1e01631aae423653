#include "row/column.h"

#include "base/memory.h"

void column_init(Column *column, Type type)
{
    *column = (Column){.type = type, .width = type_width(type)};
    if (type.is_list) {
        column->elements = NEW(Column);
        column_init(column->elements, type_element(type));
    }
}

void column_free(Column *column)
{
    buffer_free(&column->states);
    buffer_free(&column->values);
    buffer_free(&column->ends);
    if (column->elements != NULL)
        column_free(column->elements);
    free(column->elements);
    *column = (Column){0};
}

void column_truncate(Column *column, size_t count)
{
    CHECK(count <= column->count);
    if (count == 0)
        column->absent_count = 0;
    for (size_t row = count; row < column->count && column->absent_count > 0; row++)
        column->absent_count -= column_state(column, row) != VALUE_PRESENT;

    if (column->width > 0) {
        column->values.size = count * column->width;
    } else {
        size_t end = column_start(column, count);

        column->ends.size = count * sizeof(uint32_t);
        if (column->elements != NULL)
            column_truncate(column->elements, end);
        else
            column->values.size = end;
    }
    column->states.size = count;
    column->count = count;
}

size_t column_size(const Column *column)
{
    size_t size = column->states.size + column->values.size + column->ends.size;

    return column->elements ? size + column_size(column->elements) : size;
}

void column_append_absent(Column *column, ValueState state)
{
    static const uint8_t zeroes[sizeof(Int128)];

    if (column->width > 0)
        column_append_fixed(column, zeroes, column->width);
    else
        column_end_value(column);
    column->states.data[column->count - 1] = (uint8_t)state;
    column->absent_count++;
}

void column_append_from(Column *column, const Column *from, size_t row)
{
    ValueState state = column_state(from, row);

    if (state != VALUE_PRESENT) {
        column_append_absent(column, state);
    } else if (column->width > 0) {
        column_append_fixed(column, from->values.data + row * from->width, from->width);
    } else if (column->elements == NULL) {
        column_append_bytes(column, column_bytes(from, row));
    } else {
        for (size_t at = column_start(from, row); at < column_end(from, row); at++)
            column_append_from(column->elements, from->elements, at);
        column_end_value(column);
    }
}

static void append_varying_span(Column *column, const Column *from, size_t first, size_t count)
{
    size_t start = column_start(from, first);
    size_t length = column_start(from, first + count) - start;
    size_t base = column_start(column, column->count);
    uint8_t *ends = buffer_extend(&column->ends, count * sizeof(uint32_t));

    CHECK(base + length <= COLUMN_BYTES_MAX);
    for (size_t i = 0; i < count; i++) {
        uint32_t end = (uint32_t)(column_end(from, first + i) - start + base);

        memcpy(ends + i * sizeof end, &end, sizeof end);
    }
    if (column->elements != NULL)
        column_append_span(column->elements, from->elements, start, length);
    else if (length > 0)
        buffer_append(&column->values, from->values.data + start, length);
}

void column_append_span(Column *column, const Column *from, size_t first, size_t count)
{
    if (count == 0)
        return;
    if (column->width > 0)
        buffer_append(&column->values, from->values.data + first * from->width,
                      count * from->width);
    else
        append_varying_span(column, from, first, count);
    buffer_append(&column->states, from->states.data + first, count);
    for (size_t i = 0; from->absent_count > 0 && i < count; i++)
        column->absent_count += column_state(from, first + i) != VALUE_PRESENT;
    column->count += count;
}
