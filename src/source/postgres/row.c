#include "source/postgres/row.h"

#include "base/text.h"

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

static const char *key_as_json(RowDecoder *decoder, const PgTable *table, const Cell *cells)
{
    const Schema *schema = &table->base.schema;
    Buffer *key = &decoder->key;

    if (!table->has_key)
        return NULL;
    key->size = 0;
    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];

        if (!field->is_key)
            continue;
        buffer_append_byte(key, key->size == 0 ? '{' : ',');
        text_append_json(key, slice_of_text(field->name));
        buffer_append_byte(key, ':');
        if (cells[i].state == VALUE_PRESENT)
            text_append_json(key, to_utf8(decoder, cells[i].text));
        else
            buffer_append_text(key, "null");
    }
    buffer_append_byte(key, '}');
    return buffer_text(key);
}

static bool refuse_key(const PgTable *table, const Field *field, const char *reason, Error *err)
{
    char type[TYPE_TEXT_SIZE];
    bool is_text = field->type.kind == TYPE_STRING && !field->type.is_list;

    error_set(err, ERROR_DECISION,
              "%s has a value in its key column \"%s\" that %s cannot hold (%s), which could merge "
              "two rows",
              table->base.label, field->name, type_format(field->type, type), reason);
    return error_hint(err, "set types: {%s: %s} for it under table-options", field->name,
                      is_text ? "binary" : "string");
}

static void report(RowDecoder *decoder, const PgTable *table, const Cell *cells, size_t column,
                   const char *reason)
{
    Reject reject = {
        .table = table->base.label,
        .position = decoder->position,
        .key = key_as_json(decoder, table, cells),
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
