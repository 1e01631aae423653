#include "row/batch.h"

void batch_init(Batch *batch, const Schema *schema)
{
    *batch = (Batch){.columns = NEW_ARRAY(Column, schema->count), .column_count = schema->count};
    for (size_t i = 0; i < schema->count; i++)
        column_init(&batch->columns[i], schema->fields[i].type);
}

void batch_free(Batch *batch)
{
    for (size_t i = 0; i < batch->column_count; i++)
        column_free(&batch->columns[i]);
    free(batch->columns);
    *batch = (Batch){0};
}

void batch_clear(Batch *batch)
{
    for (size_t i = 0; i < batch->column_count; i++)
        column_truncate(&batch->columns[i], 0);
    batch->count = 0;
}

void batch_clear_and_trim(Batch *batch, size_t bytes_max)
{
    for (size_t i = 0; i < batch->column_count; i++)
        if (column_size(&batch->columns[i]) > bytes_max)
            column_release(&batch->columns[i]);
    batch_clear(batch);
}

size_t batch_size(const Batch *batch)
{
    size_t size = 0;

    for (size_t i = 0; i < batch->column_count; i++)
        size += column_size(&batch->columns[i]);
    return size;
}

void batch_append_from(Batch *batch, const Batch *from, size_t row)
{
    for (size_t i = 0; i < batch->column_count; i++)
        column_append_from(&batch->columns[i], &from->columns[i], row);
    batch_end_row(batch);
}
