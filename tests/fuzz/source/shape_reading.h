#ifndef WALBERG_TESTS_FUZZ_SOURCE_SHAPE_READING_H
#define WALBERG_TESTS_FUZZ_SOURCE_SHAPE_READING_H

#include "base/text.h"
#include "source/kafka/shape.h"

/* Reads a row's values, and appends their texts to `out`. Takes NULL for the shape or the row. */
static inline void shape_read_row(const Shape *shape, const Datum *row, Buffer *out)
{
    for (size_t i = 0; shape != NULL && i < shape->count; i++) {
        const ShapeField *field = &shape->fields[i];
        const Datum *value = datum_member(row, field->name);
        size_t start = out->size;
        Column column;

        if (value == NULL || value->kind == DATUM_NULL)
            continue;
        column_init(&column, field->type);
        Fit fit = field->read(field, value, &column);

        CHECK(column.count == 1 && (fit == FIT_NONE) == (column_state(&column, 0) == VALUE_NULL));
        if (column_state(&column, 0) == VALUE_PRESENT)
            cast_format(&column, 0, out);
        buffer_append_byte(out, (uint8_t)('0' + fit));
        CHECK(text_is_utf8(slice_make(out->data + start, out->size - start)));
        column_free(&column);
    }
}

#endif
