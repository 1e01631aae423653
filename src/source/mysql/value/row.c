#include "source/mysql/value/binding.h"
#include "source/reject.h"

typedef struct {
    MyRowDecoder *decoder;
    const MyBinding *binding;
    const Slice *cells;
} Row;

void my_row_decoder_free(MyRowDecoder *decoder)
{
    my_scratch_free(&decoder->scratch);
    buffer_free(&decoder->key);
}

bool my_binding_has_same_key(const MyBinding *binding, const Slice *before, const Slice *after)
{
    const Schema *schema = &binding->table->base.schema;

    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].is_key && (!slice_equal(before[i], after[i]) ||
                                         (before[i].data == NULL) != (after[i].data == NULL)))
            return false;
    return true;
}

static Slice describe(const Row *row, size_t column, Slice *text)
{
    return my_cell_describe(&row->binding->cells[column], row->cells[column],
                            &row->decoder->scratch, text);
}

static bool cell_text(void *context, size_t column, Slice *out)
{
    const Row *row = context;

    if (row->cells[column].data == NULL)
        return false;
    (void)describe(row, column, out);
    return true;
}

static void report(Row row, size_t column, const char *reason)
{
    const SourceTable *table = &row.binding->table->base;
    Reject reject = {
        .table = table->label,
        .position = row.decoder->position,
        .key = reject_key(&table->schema, cell_text, &row, &row.decoder->key),
        .column = table->schema.fields[column].name,
        .reason = reason,
    };

    reject.original = describe(&row, column, &reject.original_text);
    row.decoder->on_reject(row.decoder->context, &reject);
}

static bool refuse_key(const MyBinding *binding, size_t column, const char *reason, Error *err)
{
    const SourceTable *table = &binding->table->base;
    const Field *field = &table->schema.fields[column];

    return reject_refuse_key(table, field, reason, my_cell_cure(&binding->cells[column], field),
                             err);
}

bool my_refuse_withheld(const char *column, Error *err)
{
    error_set(err, ERROR_USAGE,
              "its column \"%s\" has JSON that the server will not send, as its text is longer "
              "than max_allowed_packet",
              column);
    return error_hint(err,
                      "as an administrator, run: SET PERSIST max_allowed_packet = 1073741824;");
}

SPECIALISED bool decode(Row row, bool is_old, bool key_only, Batch *out, Error *err)
{
    const Field *fields = row.binding->table->base.schema.fields;
    MyScratch *scratch = &row.decoder->scratch;

    for (size_t i = 0; i < out->column_count; i++) {
        const MyCell *cell = &row.binding->cells[i];
        Slice bytes = row.cells[i];
        bool is_key = fields[i].is_key;

        if (key_only && !is_key) {
            column_append_absent(&out->columns[i], VALUE_NULL);
            continue;
        }
        if (bytes.data == NULL) {
            if (UNLIKELY(fields[i].required))
                return refuse_key(row.binding, i, "NULL", err);
            column_append_absent(&out->columns[i], VALUE_NULL);
            continue;
        }
        const char *reason = cell->read(cell, bytes, scratch, &out->columns[i]);

        if (is_key && reason == NULL && cell->checks_key)
            reason = my_cell_check_key(cell, bytes, scratch);
        if (LIKELY(reason == NULL))
            continue;
        if (cell->may_be_withheld && bytes.size == 0)
            return my_refuse_withheld(fields[i].name, err);
        if (is_key)
            return refuse_key(row.binding, i, reason, err);
        if (!is_old)
            report(row, i, reason);
    }
    return true;
}

bool my_row_decode(MyRowDecoder *decoder, const MyBinding *binding, const Slice *cells, Batch *out,
                   Error *err)
{
    return decode((Row){decoder, binding, cells}, false, false, out, err);
}

bool my_row_decode_old(MyRowDecoder *decoder, const MyBinding *binding, const Slice *cells,
                       bool key_only, Batch *out, Error *err)
{
    return decode((Row){decoder, binding, cells}, true, key_only && binding->table->has_key, out,
                  err);
}
