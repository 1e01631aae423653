#include "lake/iceberg/rows/row_partition.h"

#include "lake/iceberg/metadata/partition.h"

static Slice partition_of(const RowShape *shape, RowView view, size_t index, Buffer *out)
{
    Terms spec = shape->arrangement.partitioning;

    out->size = 0;
    partition_start(out, spec, 0);
    for (size_t i = 0; i < spec.count; i++) {
        const Field *field = schema_find_id(&shape->schema, spec.items[i].field_id);
        const Column *column = &view.batch->columns[field - shape->schema.fields];
        Scalar value = scalar_at(column, row_view_at(view, index));

        partition_add(out, transform_apply(spec.items[i].transform, field->type, value));
    }
    return buffer_slice(out);
}

RowView row_partition_take(const RowShape *shape, RowView *view, Buffer *partition)
{
    Slice first = partition_of(shape, *view, 0, partition);
    Buffer other = {0};
    size_t count = 1;
    bool is_growing = true;

    for (size_t step = 1; step > 0; step = is_growing ? step * 2 : step / 2) {
        if (step <= view->count - count &&
            slice_equal(first, partition_of(shape, *view, count + step - 1, &other)))
            count += step;
        else
            is_growing = false;
    }
    buffer_free(&other);
    return row_view_take(view, count);
}
