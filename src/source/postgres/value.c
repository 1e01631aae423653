/* Which lake type a Postgres type gets, and which decoder fills it. */
#include "source/postgres/value.h"

#include "row/decimal.h"
#include "row/postgres_oids.h"
#include "source/postgres/value_decoders.h"

/* Types whose text is read the same way. */
typedef enum {
    FAMILY_BOOLEAN,
    FAMILY_INTEGER,
    FAMILY_FLOAT4,
    FAMILY_FLOAT8,
    FAMILY_NUMERIC,
    FAMILY_MOMENT,
    FAMILY_TIME,
    FAMILY_UUID,
    FAMILY_BYTEA,
    FAMILY_TEXT,  /* may spell a number or a uuid; enums and the types of extensions are here */
    FAMILY_OTHER, /* interval, inet, point and the like */
    FAMILY_COUNT,
} Family;

enum {
    KIND_COUNT = TYPE_BINARY + 1
};

typedef struct {
    uint32_t oid;
    Family family;
    TypeKind kind;
} Mapping;

static const Mapping mappings[] = {
    {OID_BOOL, FAMILY_BOOLEAN, TYPE_BOOLEAN},
    {OID_INT2, FAMILY_INTEGER, TYPE_INT},
    {OID_INT4, FAMILY_INTEGER, TYPE_INT},
    {OID_INT8, FAMILY_INTEGER, TYPE_LONG},
    {OID_OID, FAMILY_INTEGER, TYPE_LONG},
    {OID_XID, FAMILY_INTEGER, TYPE_STRING},
    {OID_XID8, FAMILY_INTEGER, TYPE_STRING},
    {OID_CID, FAMILY_INTEGER, TYPE_STRING},
    {OID_FLOAT4, FAMILY_FLOAT4, TYPE_FLOAT},
    {OID_FLOAT8, FAMILY_FLOAT8, TYPE_DOUBLE},
    {OID_NUMERIC, FAMILY_NUMERIC, TYPE_STRING},
    {OID_DATE, FAMILY_MOMENT, TYPE_DATE},
    {OID_TIMESTAMP, FAMILY_MOMENT, TYPE_TIMESTAMP},
    {OID_TIMESTAMPTZ, FAMILY_MOMENT, TYPE_TIMESTAMPTZ},
    {OID_TIME, FAMILY_TIME, TYPE_STRING},
    {OID_UUID, FAMILY_UUID, TYPE_STRING},
    {OID_BYTEA, FAMILY_BYTEA, TYPE_BINARY},
    {OID_TEXT, FAMILY_TEXT, TYPE_STRING},
    {OID_VARCHAR, FAMILY_TEXT, TYPE_STRING},
    {OID_BPCHAR, FAMILY_TEXT, TYPE_STRING},
    {OID_CHAR, FAMILY_TEXT, TYPE_STRING},
    {OID_NAME, FAMILY_TEXT, TYPE_STRING},
    {OID_JSON, FAMILY_TEXT, TYPE_STRING},
    {OID_JSONB, FAMILY_TEXT, TYPE_STRING},
};

/* The pairs that make sense, but for strings, which hold anything. */
static ValueDecode *const decoders[FAMILY_COUNT][KIND_COUNT] = {
    [FAMILY_BOOLEAN][TYPE_BOOLEAN] = value_decode_boolean,
    [FAMILY_BOOLEAN][TYPE_INT] = value_decode_boolean_as_integer,
    [FAMILY_BOOLEAN][TYPE_LONG] = value_decode_boolean_as_integer,

    [FAMILY_INTEGER][TYPE_INT] = value_decode_integer,
    [FAMILY_INTEGER][TYPE_LONG] = value_decode_integer,
    [FAMILY_INTEGER][TYPE_FLOAT] = value_decode_integer_as_float,
    [FAMILY_INTEGER][TYPE_DOUBLE] = value_decode_integer_as_float,
    [FAMILY_INTEGER][TYPE_DECIMAL] = value_decode_decimal,

    [FAMILY_FLOAT4][TYPE_INT] = value_decode_float4_as_integer,
    [FAMILY_FLOAT4][TYPE_LONG] = value_decode_float4_as_integer,
    [FAMILY_FLOAT4][TYPE_FLOAT] = value_decode_float4,
    [FAMILY_FLOAT4][TYPE_DOUBLE] = value_decode_float4,
    [FAMILY_FLOAT4][TYPE_DECIMAL] = value_decode_decimal,

    [FAMILY_FLOAT8][TYPE_INT] = value_decode_float8_as_integer,
    [FAMILY_FLOAT8][TYPE_LONG] = value_decode_float8_as_integer,
    [FAMILY_FLOAT8][TYPE_FLOAT] = value_decode_number_as_float,
    [FAMILY_FLOAT8][TYPE_DOUBLE] = value_decode_float8,
    [FAMILY_FLOAT8][TYPE_DECIMAL] = value_decode_decimal,

    [FAMILY_NUMERIC][TYPE_INT] = value_decode_integer,
    [FAMILY_NUMERIC][TYPE_LONG] = value_decode_integer,
    [FAMILY_NUMERIC][TYPE_FLOAT] = value_decode_number_as_float,
    [FAMILY_NUMERIC][TYPE_DOUBLE] = value_decode_number_as_float,
    [FAMILY_NUMERIC][TYPE_DECIMAL] = value_decode_decimal,

    [FAMILY_MOMENT][TYPE_DATE] = value_decode_date,
    [FAMILY_MOMENT][TYPE_TIMESTAMP] = value_decode_timestamp,
    [FAMILY_MOMENT][TYPE_TIMESTAMPTZ] = value_decode_timestamp,

    [FAMILY_TIME][TYPE_TIME] = value_decode_time,
    [FAMILY_UUID][TYPE_UUID] = value_decode_uuid,
    [FAMILY_BYTEA][TYPE_BINARY] = value_decode_bytea,

    [FAMILY_TEXT][TYPE_INT] = value_decode_integer,
    [FAMILY_TEXT][TYPE_LONG] = value_decode_integer,
    [FAMILY_TEXT][TYPE_FLOAT] = value_decode_number_as_float,
    [FAMILY_TEXT][TYPE_DOUBLE] = value_decode_number_as_float,
    [FAMILY_TEXT][TYPE_DECIMAL] = value_decode_decimal,
    [FAMILY_TEXT][TYPE_UUID] = value_decode_uuid,
    [FAMILY_TEXT][TYPE_BINARY] = value_decode_raw,

    [FAMILY_OTHER][TYPE_BINARY] = value_decode_raw,
};

static Mapping find_mapping(uint32_t oid)
{
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        if (mappings[i].oid == oid)
            return mappings[i];
    return (Mapping){oid, oid >= OID_FIRST_USER ? FAMILY_TEXT : FAMILY_OTHER, TYPE_STRING};
}

/* NULL if there is none. */
static ValueDecode *find_decoder(uint32_t oid, TypeKind kind)
{
    return kind == TYPE_STRING ? value_decode_string : decoders[find_mapping(oid).family][kind];
}

static Type numeric_type(int32_t modifier)
{
    return decimal_type(decimal_digits(modifier));
}

Type pg_type_default(PgType type)
{
    Type lake = type.oid == OID_NUMERIC ? numeric_type(type.modifier)
                                        : (Type){.kind = find_mapping(type.oid).kind};

    lake.is_list = type.is_array;
    return lake;
}

bool pg_type_is_wide_numeric(PgType type)
{
    return type.oid == OID_NUMERIC && numeric_type(type.modifier).kind == TYPE_STRING;
}

static bool hint_possible_types(PgType type, Error *err)
{
    Buffer names = {0};

    for (TypeKind kind = 0; kind < (TypeKind)KIND_COUNT; kind++) {
        char name[TYPE_TEXT_SIZE];

        if (find_decoder(type.oid, kind) == NULL)
            continue;
        buffer_printf(&names, "%s%s", names.size > 0 ? ", " : "",
                      kind == TYPE_DECIMAL ? "decimal(P,S)"
                                           : type_format((Type){.kind = kind}, name));
    }
    error_hint(err, "take the column out of `types`, or choose one of: %s", buffer_text(&names));
    buffer_free(&names);
    return false;
}

bool pg_type_override(PgType type, Type wanted, Type *out, Error *err)
{
    char name[TYPE_TEXT_SIZE];

    if (wanted.is_list && !type.is_array) {
        error_set(err, ERROR_USAGE, "the column is not an array, so it cannot be a %s",
                  type_format(wanted, name));
        return hint_possible_types(type, err);
    }
    if (find_decoder(type.oid, wanted.kind) == NULL) {
        error_set(err, ERROR_USAGE, "the column's %s cannot be held as %s",
                  type.is_array ? "elements" : "values", type_format(type_element(wanted), name));
        return hint_possible_types(type, err);
    }
    *out = wanted;
    out->is_list = wanted.is_list || (type.is_array && wanted.kind != TYPE_STRING);
    return true;
}

static ValueKeyCheck *find_key_check(uint32_t oid, TypeKind kind)
{
    Family family = find_mapping(oid).family;

    if (kind == TYPE_STRING || kind == TYPE_BINARY)
        return NULL;
    if (family == FAMILY_TEXT)
        return kind == TYPE_UUID ? value_check_uuid_key : value_check_number_key;
    return family == FAMILY_MOMENT ? value_check_moment_key : NULL;
}

ValueDecoder value_decoder(PgType source, Type lake)
{
    ValueDecode *decode = find_decoder(source.oid, lake.kind);
    ValueKeyCheck *check_key = find_key_check(source.oid, lake.kind);

    CHECK(decode != NULL);
    if (lake.is_list)
        return (ValueDecoder){value_decode_array, decode, source, check_key};
    return (ValueDecoder){decode, NULL, source, check_key};
}

void value_context_free(ValueContext *context)
{
    buffer_free(&context->scratch);
}
