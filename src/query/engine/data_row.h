#ifndef WALBERG_QUERY_ENGINE_DATA_ROW_H
#define WALBERG_QUERY_ENGINE_DATA_ROW_H

#include "base/buffer.h"
#include "query/engine/engine.h"
#include "query/engine/vector.h"

typedef struct {
    const Output *outputs;
    size_t count;
    const Conventions *style;
    Arena scratch;
} RowEncoder;

/* Appends one row of `columns` as a DataRow message, or nothing if it fails. */
MUST_CHECK bool data_row_append(RowEncoder *encoder, const Vector *columns, size_t row, Buffer *out,
                                SqlError *err);

#endif
