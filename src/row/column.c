#include "row/column.h"

#include "base/memory.h"
#include "row/schema.h"

static void open_column(Column *column, Type type)
{
    *column = (Column){.type = type, .width = type_width(type)};
    if (type.is_list) {
        column->elements = NEW(Column);
        open_column(column->elements, type_element(type));
    } else if (type.kind == TYPE_STRUCT) {
        column->member_count = type.members->count;
        column->members = NEW_ARRAY(Column, column->member_count);
        for (size_t i = 0; i < column->member_count; i++)
            open_column(&column->members[i], type.members->fields[i].type);
    }
}

void column_init(Column *column, Type type)
{
    Arena shape = {0};

    open_column(column, type_copy(type, &shape));
    column->shape = shape;
}

static void free_rows(Column *column)
{
    buffer_free(&column->states);
    buffer_free(&column->values);
    buffer_free(&column->ends);
    column->count = 0;
    column->absent_count = 0;
}

void column_free(Column *column)
{
    free_rows(column);
    if (column->elements != NULL)
        column_free(column->elements);
    for (size_t i = 0; i < column->member_count; i++)
        column_free(&column->members[i]);
    free(column->elements);
    free(column->members);
    arena_free(&column->shape);
    *column = (Column){0};
}

void column_release(Column *column)
{
    free_rows(column);
    if (column->elements != NULL)
        column_release(column->elements);
    for (size_t i = 0; i < column->member_count; i++)
        column_release(&column->members[i]);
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
    } else if (column->members != NULL) {
        for (size_t i = 0; i < column->member_count; i++)
            column_truncate(&column->members[i], count);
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

    for (size_t i = 0; i < column->member_count; i++)
        size += column_size(&column->members[i]);
    return column->elements ? size + column_size(column->elements) : size;
}

void column_end_struct(Column *column)
{
    for (size_t i = 0; i < column->member_count; i++) {
        if (column->members[i].count == column->count)
            column_append_absent(&column->members[i], VALUE_NULL);
        CHECK(column->members[i].count == column->count + 1);
    }
    buffer_append_byte(&column->states, VALUE_PRESENT);
    column->count++;
}

static void append_null_members(Column *column)
{
    for (size_t i = 0; i < column->member_count; i++)
        if (column->members[i].count > column->count)
            column_truncate(&column->members[i], column->count);
    column_end_struct(column);
}

void column_append_absent(Column *column, ValueState state)
{
    static const uint8_t zeroes[sizeof(Int128)];

    if (column->width > 0)
        column_append_fixed(column, zeroes, column->width);
    else if (column->members != NULL)
        append_null_members(column);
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
    } else if (type_is_primitive(column->type)) {
        column_append_bytes(column, column_bytes(from, row));
    } else {
        column_append_span(column, from, row, 1);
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
    else if (column->members != NULL)
        for (size_t i = 0; i < column->member_count; i++)
            column_append_span(&column->members[i], &from->members[i], first, count);
    else
        append_varying_span(column, from, first, count);
    buffer_append(&column->states, from->states.data + first, count);
    for (size_t i = 0; from->absent_count > 0 && i < count; i++)
        column->absent_count += column_state(from, first + i) != VALUE_PRESENT;
    column->count += count;
}
