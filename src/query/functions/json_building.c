/* The functions that make JSON of SQL's values, with Postgres's spaces. */
#include "query/functions/characters.h"
#include "query/functions/json.h"
#include "query/functions/tables.h"
#include "query/values/output.h"
#include "row/postgres_oids.h"

/* From Postgres's usual form to ISO 8601's: a T before the time, and minutes in the offset. */
static void respell_timestamp(Buffer *text, bool has_offset)
{
    uint8_t *space = memchr(text->data, ' ', text->size);
    bool is_bc = text->data[text->size - 1] == 'C';

    if (space == NULL)
        return;
    *space = 'T';
    text->size -= is_bc ? strlen(" BC") : 0;
    if (has_offset && text->data[text->size - 3] != ':')
        buffer_append_text(text, ":00");
    buffer_append_text(text, is_bc ? " BC" : "");
}

static void append_scalar(const Invocation *call, const Datum *value, uint32_t oid)
{
    Buffer text = {0};
    bool is_number = oid == OID_NUMERIC || oid == OID_INT2 || oid == OID_INT4 || oid == OID_INT8 ||
                     oid == OID_FLOAT4 || oid == OID_FLOAT8 || oid == OID_INT2VECTOR;

    value_append_text(&text, value, oid, call->style);
    if (value->kind == DATUM_TIMESTAMP || value->kind == DATUM_TIMESTAMPTZ)
        respell_timestamp(&text, value->kind == DATUM_TIMESTAMPTZ);
    if (is_number && text.size > 0 && text.data[text.size - 1] <= '9')
        buffer_append_slice(call->out, buffer_slice(&text));
    else
        json_quote(buffer_slice(&text), call->out);
    buffer_free(&text);
}

static void append_value(const Invocation *call, const Datum *value, uint32_t oid)
{
    if (value->is_null) {
        buffer_append_text(call->out, "null");
    } else if (value->kind == DATUM_LIST) {
        buffer_append_byte(call->out, '[');
        for (size_t i = 0; i < value->count; i++) {
            buffer_append_text(call->out, i > 0 ? "," : "");
            append_value(call, &value->items[i], oid);
        }
        buffer_append_byte(call->out, ']');
    } else if (value->kind == DATUM_BOOL) {
        buffer_append_text(call->out, value->integer ? "true" : "false");
    } else if (value->kind != DATUM_TEXT || oid == OID_NUMERIC) {
        append_scalar(call, value, oid);
    } else if (oid == OID_JSON || oid == OID_JSONB) {
        buffer_append_slice(call->out, value->bytes);
    } else {
        json_quote(value->bytes, call->out);
    }
}

ROW_FUNCTION(of_value)
{
    append_value(call, &in[0], (uint32_t)in[1].integer);
    return true;
}

static void append_json(Buffer *out, const Datum *json)
{
    buffer_append_slice(out, json->is_null ? slice_of_text("null") : json->bytes);
}

/* Of a list of JSON texts, and what goes between them. */
ROW_FUNCTION(build_array)
{
    buffer_append_byte(call->out, '[');
    for (size_t i = 0; i < in[0].count; i++) {
        Slice between = i > 0 ? in[1].bytes : (Slice){0};

        /* json_agg starts no new line for a NULL. */
        buffer_append(call->out, between.data,
                      MIN_OF(between.size, in[0].items[i].is_null ? 2 : SIZE_MAX));
        append_json(call->out, &in[0].items[i]);
    }
    buffer_append_byte(call->out, ']');
    return result_fits(call->out->size, err);
}

/* Of a list of keys and values in turn, as JSON texts, and what goes inside the braces. */
ROW_FUNCTION(build_object)
{
    if (in[0].count % 2 != 0)
        return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                        "argument list must have even number of elements");
    buffer_append_byte(call->out, '{');
    buffer_append_slice(call->out, in[1].bytes);
    for (const Datum *key = in[0].items; key < in[0].items + in[0].count; key += 2) {
        if (key->is_null || !json_is_scalar(key->bytes))
            return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                            "a key must be a scalar that is not null");
        buffer_append_text(call->out, key > in[0].items ? ", " : "");
        if (json_kind(key->bytes) == JSON_KIND_STRING)
            buffer_append_slice(call->out, key->bytes);
        else
            json_quote(key->bytes, call->out);
        buffer_append_text(call->out, " : ");
        append_json(call->out, key + 1);
    }
    buffer_append_slice(call->out, in[1].bytes);
    buffer_append_byte(call->out, '}');
    return result_fits(call->out->size, err);
}

static const Function rows[] = {
    {"wb_json", "ANY,INTEGER", "VARCHAR", .row = of_value},
    {"wb_json_array", "VARCHAR[],VARCHAR", "VARCHAR", .row = build_array},
    {"wb_json_object", "VARCHAR[],VARCHAR", "VARCHAR", .row = build_object},
};

const FunctionTable json_building_functions = FUNCTION_TABLE(rows);
