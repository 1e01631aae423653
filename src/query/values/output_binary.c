#include "query/values/codec.h"
#include "query/values/output.h"

static bool append_member(Buffer *out, const Datum *value, const SqlType *type,
                          const Conventions *style, SqlError *err)
{
    if (value->is_null) {
        append_be32(out, NULL_LENGTH);
        return true;
    }
    size_t start = length_begin(out);
    bool ok = value_append_binary(out, value, type, style, err);

    length_end(out, start);
    return ok;
}

/* An empty array has no dimension. The catalog's vectors always have one, which starts at 0. */
static bool append_array(Buffer *out, const Datum *list, const SqlType *element, bool is_vector,
                         const Conventions *style, SqlError *err)
{
    bool has_null = false;
    bool ok = true;

    for (size_t i = 0; i < list->count; i++)
        has_null |= list->items[i].is_null;
    append_be32(out, is_vector || list->count > 0);
    append_be32(out, has_null);
    append_be32(out, element->base->oid);
    if (is_vector || list->count > 0) {
        append_be32(out, (uint32_t)list->count);
        append_be32(out, !is_vector);
    }
    for (size_t i = 0; ok && i < list->count; i++)
        ok = append_member(out, &list->items[i], element, style, err);
    return ok;
}

static bool append_record(Buffer *out, const Datum *record, const SqlType *type,
                          const Conventions *style, SqlError *err)
{
    bool ok = true;

    append_be32(out, (uint32_t)record->count);
    for (size_t i = 0; ok && i < record->count; i++) {
        append_be32(out, sql_type_oid(type->fields[i].type));
        ok = append_member(out, &record->items[i], &type->fields[i].type, style, err);
    }
    return ok;
}

/* For a value that is held as text, or otherwise than its form says. */
static bool append_through_text(Buffer *out, const Datum *value, const BaseType *type,
                                const Conventions *style, SqlError *err)
{
    const Codec *codec = codec_of_type(type);
    Buffer text = {0};

    if (codec == NULL)
        return codec_refuse(type, err);
    if (value->kind == DATUM_TEXT)
        return codec_encode(codec, value->bytes, style, out, err);
    value_append_text(&text, value, type->oid, &conventions_of_lake);
    bool ok = codec_encode(codec, buffer_slice(&text), style, out, err);

    buffer_free(&text);
    return ok;
}

bool value_append_binary(Buffer *out, const Datum *value, const SqlType *type,
                         const Conventions *style, SqlError *err)
{
    Form form = type->base->form;

    if (type->is_array || form == FORM_VECTOR) {
        SqlType element = *type;

        element.is_array = false;
        if (!type->is_array)
            element = sql_type(type->base->oid == OID_INT2VECTOR ? OID_INT2 : OID_OID);
        return value->kind == DATUM_LIST
                   ? append_array(out, value, &element, !type->is_array, style, err)
                   : codec_refuse(type->base, err);
    }
    if (value->kind == DATUM_RECORD && value->count == type->field_count)
        return append_record(out, value, type, style, err);
    if (value->kind != datum_kind_of_form(form) || value->kind == DATUM_TEXT || form == FORM_RECORD)
        return append_through_text(out, value, type->base, style, err);
    if (form != FORM_BYTES)
        return form_append_binary(form, value, out, err);
    buffer_append_slice(out, value->bytes);
    return true;
}
