#include "query/values/codec.h"

#include "query/values/input_parts.h"

#define DECODED_SIZE_MAX (256 * MIB)

/* The most usual come first. */
static const Codec codecs[] = {
    {OID_TEXT, "text", encode_plain, decode_plain, 0},
    {OID_VARCHAR, "character varying", encode_plain, decode_plain, 0},
    {OID_BPCHAR, "character", encode_plain, decode_plain, 0},
    {OID_NUMERIC, "numeric", encode_numeric, decode_numeric, 0},
    {OID_UUID, "uuid", encode_uuid, decode_uuid, 0},
    {OID_JSONB, "jsonb", encode_versioned, decode_versioned, 0},
    {OID_JSON, "json", encode_plain, decode_plain, 0},
    {OID_NAME, "name", encode_plain, decode_plain, 0},
    {OID_XML, "xml", encode_plain, decode_plain, 0},
    {OID_UNKNOWN, "unknown", encode_plain, decode_plain, 0},
    {OID_VOID, "void", encode_plain, decode_plain, 0},
    {OID_PG_NODE_TREE, "pg_node_tree", encode_plain, decode_plain, 0},
    {OID_JSONPATH, "jsonpath", encode_versioned, decode_versioned, 0},
    {OID_BOOL, "boolean", encode_form, decode_form, FORM_BOOL},
    {OID_INT2, "smallint", encode_form, decode_form, FORM_INT2},
    {OID_INT4, "integer", encode_form, decode_form, FORM_INT4},
    {OID_INT8, "bigint", encode_form, decode_form, FORM_INT8},
    {OID_FLOAT4, "real", encode_form, decode_form, FORM_FLOAT4},
    {OID_FLOAT8, "double precision", encode_form, decode_form, FORM_FLOAT8},
    {OID_DATE, "date", encode_form, decode_form, FORM_DATE},
    {OID_TIME, "time", encode_form, decode_form, FORM_TIME},
    {OID_TIMESTAMP, "timestamp", encode_form, decode_form, FORM_TIMESTAMP},
    {OID_TIMESTAMPTZ, "timestamptz", encode_form, decode_form, FORM_TIMESTAMPTZ},
    {OID_INTERVAL, "interval", encode_form, decode_form, FORM_INTERVAL},
    {OID_OID, "oid", encode_form, decode_form, FORM_OID},
    {OID_REGPROC, "regproc", encode_form, decode_form, FORM_OID},
    {OID_REGCLASS, "regclass", encode_form, decode_form, FORM_OID},
    {OID_REGTYPE, "regtype", encode_form, decode_form, FORM_OID},
    {OID_REGNAMESPACE, "regnamespace", encode_form, decode_form, FORM_OID},
    {OID_REGROLE, "regrole", encode_form, decode_form, FORM_OID},
    {OID_BYTEA, "bytea", encode_bytea, decode_bytea, 0},
    {OID_CHAR, "\"char\"", encode_char, decode_char, 0},
    {OID_XID, "xid", encode_unsigned, decode_unsigned, 4},
    {OID_CID, "cid", encode_unsigned, decode_unsigned, 4},
    {OID_XID8, "xid8", encode_unsigned, decode_unsigned, 8},
    {OID_TID, "tid", encode_tid, decode_tid, 0},
    {OID_PG_LSN, "pg_lsn", encode_lsn, decode_lsn, 0},
    {OID_MONEY, "money", encode_money, decode_money, 0},
    {OID_BIT, "bit", encode_bits, decode_bits, 0},
    {OID_VARBIT, "bit varying", encode_bits, decode_bits, 0},
    {OID_TIMETZ, "timetz", encode_timetz, decode_timetz, 0},
    {OID_INET, "inet", encode_inet, decode_inet, 0},
    {OID_CIDR, "cidr", encode_inet, decode_inet, 0},
    {OID_MACADDR, "macaddr", encode_mac, decode_mac, 6},
    {OID_MACADDR8, "macaddr8", encode_mac, decode_mac, 8},
    {OID_POINT, "point", encode_shape, decode_shape, 2},
    {OID_LSEG, "lseg", encode_shape, decode_shape, 4},
    {OID_BOX, "box", encode_shape, decode_shape, 4},
    {OID_LINE, "line", encode_shape, decode_shape, 3},
    {OID_CIRCLE, "circle", encode_shape, decode_shape, 3},
    {OID_PATH, "path", encode_shape, decode_shape, 0},
    {OID_POLYGON, "polygon", encode_shape, decode_shape, 0},
    {OID_INT4RANGE, "int4range", encode_range, decode_range, OID_INT4},
    {OID_INT8RANGE, "int8range", encode_range, decode_range, OID_INT8},
    {OID_NUMRANGE, "numrange", encode_range, decode_range, OID_NUMERIC},
    {OID_DATERANGE, "daterange", encode_range, decode_range, OID_DATE},
    {OID_TSRANGE, "tsrange", encode_range, decode_range, OID_TIMESTAMP},
    {OID_TSTZRANGE, "tstzrange", encode_range, decode_range, OID_TIMESTAMPTZ},
    {OID_INT4MULTIRANGE, "int4multirange", encode_multirange, decode_multirange, OID_INT4},
    {OID_INT8MULTIRANGE, "int8multirange", encode_multirange, decode_multirange, OID_INT8},
    {OID_NUMMULTIRANGE, "nummultirange", encode_multirange, decode_multirange, OID_NUMERIC},
    {OID_DATEMULTIRANGE, "datemultirange", encode_multirange, decode_multirange, OID_DATE},
    {OID_TSMULTIRANGE, "tsmultirange", encode_multirange, decode_multirange, OID_TIMESTAMP},
    {OID_TSTZMULTIRANGE, "tstzmultirange", encode_multirange, decode_multirange, OID_TIMESTAMPTZ},
    {OID_TSVECTOR, "tsvector", encode_tsvector, decode_tsvector, 0},
    {OID_TSQUERY, "tsquery", encode_tsquery, decode_tsquery, 0},
    {0, "citext", encode_plain, decode_plain, 0},
    {0, "hstore", encode_hstore, decode_hstore, 0},
    {0, "ltree", encode_versioned, decode_versioned, 0},
    {0, "lquery", encode_versioned, decode_versioned, 0},
    {0, "ltxtquery", encode_versioned, decode_versioned, 0},
    {0, "vector", encode_embedding, decode_embedding, 0},
};

const Codec *codec_of_oid(uint32_t oid)
{
    for (size_t i = 0; oid != 0 && i < COUNT_OF(codecs); i++)
        if (codecs[i].oid == oid)
            return &codecs[i];
    return NULL;
}

const Codec *codec_of_type(const BaseType *type)
{
    if (type->category == 'E')
        return codec_of_oid(OID_TEXT);
    if (type->oid < OID_FIRST_USER)
        return codec_of_oid(type->oid);
    for (size_t i = 0; type->category != 'C' && i < COUNT_OF(codecs); i++)
        if (codecs[i].oid == 0 && strcmp(codecs[i].name, type->name) == 0)
            return &codecs[i];
    return NULL;
}

bool codec_check_size(const Buffer *text, SqlError *err)
{
    return text->size <= DECODED_SIZE_MAX ||
           sql_fail(err, SQLSTATE_LIMIT_EXCEEDED, "a value's text passes %zu MiB",
                    DECODED_SIZE_MAX / MIB);
}

bool codec_refuse(const BaseType *type, SqlError *err)
{
    sql_error_format(err, SQLSTATE_NOT_SUPPORTED, "the binary format of type %s is not supported",
                     type->name);
    return sql_hint(err, "use the text format, or cast the value to text");
}

bool codec_encode(const Codec *codec, Slice text, const Conventions *style, Buffer *out,
                  SqlError *err)
{
    size_t start = out->size;

    err->state[0] = '\0';
    if (codec->encode(&(Coding){codec, style, out, err}, text))
        return true;
    out->size = start;
    return err->state[0] == '\0' && input_malformed(err, codec->name, text);
}

bool codec_decode(const Codec *codec, Slice binary, const Conventions *style, Buffer *out,
                  SqlError *err)
{
    size_t start = out->size;
    Reader reader = reader_over(binary);

    err->state[0] = '\0';
    if (codec->decode(&(Coding){codec, style, out, err}, &reader) && !reader.failed &&
        reader.left == 0)
        return true;
    out->size = start;
    return err->state[0] == '\0' &&
           sql_fail(err, SQLSTATE_INVALID_BINARY, "incorrect binary data format for type %s",
                    codec->name);
}

bool codec_reprint(const Codec *codec, Slice text, const Conventions *from, const Conventions *to,
                   Buffer *out, SqlError *err)
{
    Buffer binary = {0};
    bool ok = codec_encode(codec, text, from, &binary, err) &&
              codec_decode(codec, buffer_slice(&binary), to, out, err);

    buffer_free(&binary);
    return ok;
}
