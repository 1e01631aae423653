#include "source/postgres/row.h"

#include "source/reject.h"

bool row_decoder_open(RowDecoder *decoder, const char *encoding_name, Error *err)
{
    *decoder = (RowDecoder){0};
    return encoding_open(encoding_name, &decoder->values.encoding, err);
}

void row_decoder_close(RowDecoder *decoder)
{
    encoding_close(decoder->values.encoding);
    value_context_free(&decoder->values);
    buffer_free(&decoder->key);
    buffer_free(&decoder->text);
    *decoder = (RowDecoder){0};
}

/* Valid until the next call. */
static Slice to_utf8(RowDecoder *decoder, Slice text)
{
    decoder->text.size = 0;
    (void)encoding_append_utf8(decoder->values.encoding, text, &decoder->text);
    return buffer_slice(&decoder->text);
}

typedef struct {
    RowDecoder *decoder;
    const Cell *cells;
} Row;

static bool cell_text(void *context, size_t column, Slice *out)
{
    const Row *row = context;

    if (row->cells[column].state != VALUE_PRESENT)
        return false;
    *out = to_utf8(row->decoder, row->cells[column].text);
    return true;
}

static bool refuse_key(const PgTable *table, const Field *field, const char *reason, Error *err)
{
    bool is_text = field->type.kind == TYPE_STRING && !field->type.is_list;

    return reject_refuse_key(&table->base, field, reason, is_text ? "binary" : "string", err);
}

static void report(RowDecoder *decoder, const PgTable *table, const Cell *cells, size_t column,
                   const char *reason)
{
    Reject reject = {
        .table = table->base.label,
        .position = decoder->position,
        .key = reject_key(&table->base.schema, cell_text, &(Row){decoder, cells}, &decoder->key),
        .column = table->base.schema.fields[column].name,
        .reason = reason,
        .original = cells[column].text,
    };

    reject.original_text = to_utf8(decoder, reject.original);
    decoder->on_reject(decoder->context, &reject);
}

static inline bool decode(RowDecoder *decoder, const PgTable *table, const Cell *cells, bool is_old,
                          bool key_only, Batch *out, Error *err)
{
    const Field *fields = table->base.schema.fields;

    for (size_t i = 0; i < out->column_count; i++) {
        const ValueDecoder *type = &table->columns[i].decoder;
        Column *column = &out->columns[i];

        if (key_only && !fields[i].is_key) {
            column_append_absent(column, VALUE_NULL);
        } else if (cells[i].state != VALUE_PRESENT) {
            if (UNLIKELY(fields[i].required))
                return refuse_key(table, &fields[i], "NULL", err);
            column_append_absent(column, is_old ? VALUE_NULL : cells[i].state);
        } else if (fields[i].is_key) {
            const char *reason = value_decode_key(type, &decoder->values, cells[i].text, column);

            if (UNLIKELY(reason != NULL))
                return refuse_key(table, &fields[i], reason, err);
        } else {
            const char *reason = value_decode(type, &decoder->values, cells[i].text, column);

            if (UNLIKELY(reason != NULL) && !is_old)
                report(decoder, table, cells, i, reason);
        }
    }
    return true;
}

bool row_decode(RowDecoder *decoder, const PgTable *table, const Cell *cells, Batch *out,
                Error *err)
{
    return decode(decoder, table, cells, false, false, out, err);
}

bool row_decode_old(RowDecoder *decoder, const PgTable *table, const Cell *cells, bool key_only,
                    Batch *out, Error *err)
{
    return decode(decoder, table, cells, true, key_only && table->has_key, out, err);
}
