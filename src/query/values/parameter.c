#include "query/values/parameter.h"

#include "query/values/codec.h"
#include "query/values/input_parts.h"
#include "query/values/quoting.h"

static bool append_value(const BaseType *type, Slice binary, Buffer *out, SqlError *err);

static bool fail_as_malformed(SqlError *err)
{
    return sql_fail(err, SQLSTATE_INVALID_BINARY, "incorrect binary data format for an array");
}

static bool read_header(Reader *reader, uint32_t element_oid, uint32_t first, uint32_t *count,
                        SqlError *err)
{
    uint32_t dimensions = reader_u32_be(reader);
    uint32_t flags = reader_u32_be(reader);
    uint32_t oid = reader_u32_be(reader);

    *count = dimensions > 0 ? reader_u32_be(reader) : 0;
    bool is_shifted = dimensions > 0 && reader_u32_be(reader) != first;

    if (reader->failed || flags > 1)
        return fail_as_malformed(err);
    if (dimensions > 1 || (is_shifted && *count > 0))
        return input_refuse_dimensions(err);
    if (oid != element_oid && oid < OID_FIRST_USER && element_oid < OID_FIRST_USER)
        return sql_fail(err, SQLSTATE_DATATYPE_MISMATCH,
                        "binary data has array element type %u instead of expected %u", oid,
                        element_oid);
    return true;
}

/* The catalog's vectors have spaces between their elements, and no braces. */
static bool append_array(const BaseType *element, bool is_vector, Slice binary, Buffer *out,
                         SqlError *err)
{
    Reader reader = reader_over(binary);
    char delimiter = (char)(is_vector ? ' ' : array_delimiter(element->oid));
    uint32_t count;

    if (!read_header(&reader, element->oid, !is_vector, &count, err))
        return false;
    buffer_append_text(out, is_vector ? "" : "{");
    for (uint32_t i = 0; i < count && !reader.failed; i++) {
        uint32_t size = reader_u32_be(&reader);

        buffer_append(out, &delimiter, i > 0);
        size_t start = out->size;

        if (size == NULL_LENGTH && !is_vector) {
            buffer_append_text(out, "NULL");
            continue;
        }
        if (!append_value(element, reader_slice(&reader, size), out, err))
            return false;
        quote_element(out, start, delimiter);
        if (!codec_check_size(out, err))
            return false;
    }
    buffer_append_text(out, is_vector ? "" : "}");
    return (!reader.failed && reader.left == 0) || fail_as_malformed(err);
}

static bool append_value(const BaseType *type, Slice binary, Buffer *out, SqlError *err)
{
    const Codec *codec = codec_of_type(type);

    if (type->form == FORM_VECTOR)
        return append_array(sql_type(type->oid == OID_INT2VECTOR ? OID_INT2 : OID_OID).base, true,
                            binary, out, err);
    return codec != NULL ? codec_decode(codec, binary, &conventions_of_lake, out, err)
                         : codec_refuse(type, err);
}

bool parameter_of_type_to_text(SqlType type, Slice binary, Buffer *out, SqlError *err)
{
    return type.is_array ? append_array(type.base, false, binary, out, err)
                         : append_value(type.base, binary, out, err);
}

static bool refuse_oid(uint32_t oid, SqlError *err)
{
    sql_error_format(err, SQLSTATE_NOT_SUPPORTED,
                     "binary parameters of the type with OID %u are not supported", oid);
    return sql_hint(err, "send the parameter as text");
}

bool parameter_to_text(uint32_t oid, Slice binary, Buffer *out, SqlError *err)
{
    SqlType type = sql_type(OID_TEXT);

    if (oid != 0 && oid < OID_FIRST_USER && !sql_type_find(oid, &type))
        return refuse_oid(oid, err);
    /* No label starts so, and an array, a record or a version number does. */
    if (oid >= OID_FIRST_USER && binary.size > 0 && binary.data[0] <= 1)
        return refuse_oid(oid, err);
    return parameter_of_type_to_text(type, binary, out, err);
}
