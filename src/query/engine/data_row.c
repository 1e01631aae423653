#include "query/engine/data_row.h"

#include "query/engine/protocol.h"
#include "query/values/big_endian.h"
#include "query/values/output.h"

static bool append_value(RowEncoder *encoder, const Output *output, const Vector *column,
                         size_t row, Buffer *out, SqlError *err)
{
    Datum value;
    bool ok = true;

    if (vector_is_null(column, row)) {
        append_be32(out, NULL_LENGTH);
        return true;
    }
    size_t start = length_begin(out);

    vector_get(column, row, &encoder->scratch, &value);
    if (output->binary)
        ok = value_append_binary(out, &value, &output->type, encoder->style, err);
    else
        value_append_typed(out, &value, &output->type, encoder->style);
    length_end(out, start);
    if (column->child_count > 0)
        arena_reset(&encoder->scratch);
    return ok;
}

bool data_row_append(RowEncoder *encoder, const Vector *columns, size_t row, Buffer *out,
                     SqlError *err)
{
    size_t start = out->size;
    bool ok = true;

    buffer_append_byte(out, 'D');
    (void)length_begin(out);
    append_be16(out, (uint16_t)encoder->count);
    for (size_t i = 0; ok && i < encoder->count; i++)
        ok = append_value(encoder, &encoder->outputs[i], &columns[i], row, out, err);
    ok = ok && (out->size - start < ROW_SIZE_MAX ||
                sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a row of the result passes %zu GiB",
                         ROW_SIZE_MAX / GIB));
    if (ok)
        store_be32(out->data + start + 1, (uint32_t)(out->size - start - 1));
    else
        out->size = start;
    return ok;
}
