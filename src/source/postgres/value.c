/* Which lake type a Postgres type gets, and which decoder fills it. */
#include "source/postgres/value.h"

#include "row/decimal.h"
#include "row/postgres_oids.h"
#include "source/postgres/value_decoders.h"
#include "source/reject.h"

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
static TextValueRead *const decoders[FAMILY_COUNT][KIND_COUNT] = {
    [FAMILY_BOOLEAN][TYPE_BOOLEAN] = value_decode_boolean,
    [FAMILY_BOOLEAN][TYPE_INT] = value_decode_boolean_as_integer,
    [FAMILY_BOOLEAN][TYPE_LONG] = value_decode_boolean_as_integer,

    [FAMILY_INTEGER][TYPE_INT] = text_value_integer,
    [FAMILY_INTEGER][TYPE_LONG] = text_value_integer,
    [FAMILY_INTEGER][TYPE_FLOAT] = text_value_integer_as_float,
    [FAMILY_INTEGER][TYPE_DOUBLE] = text_value_integer_as_float,
    [FAMILY_INTEGER][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_FLOAT4][TYPE_INT] = text_value_float4_as_integer,
    [FAMILY_FLOAT4][TYPE_LONG] = text_value_float4_as_integer,
    [FAMILY_FLOAT4][TYPE_FLOAT] = text_value_float4,
    [FAMILY_FLOAT4][TYPE_DOUBLE] = text_value_float4,
    [FAMILY_FLOAT4][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_FLOAT8][TYPE_INT] = text_value_float8_as_integer,
    [FAMILY_FLOAT8][TYPE_LONG] = text_value_float8_as_integer,
    [FAMILY_FLOAT8][TYPE_FLOAT] = text_value_number_as_float,
    [FAMILY_FLOAT8][TYPE_DOUBLE] = text_value_float8,
    [FAMILY_FLOAT8][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_NUMERIC][TYPE_INT] = text_value_integer,
    [FAMILY_NUMERIC][TYPE_LONG] = text_value_integer,
    [FAMILY_NUMERIC][TYPE_FLOAT] = text_value_number_as_float,
    [FAMILY_NUMERIC][TYPE_DOUBLE] = text_value_number_as_float,
    [FAMILY_NUMERIC][TYPE_DECIMAL] = text_value_decimal,

    [FAMILY_MOMENT][TYPE_DATE] = value_decode_date,
    [FAMILY_MOMENT][TYPE_TIMESTAMP] = value_decode_timestamp,
    [FAMILY_MOMENT][TYPE_TIMESTAMPTZ] = value_decode_timestamp,

    [FAMILY_TIME][TYPE_TIME] = value_decode_time,
    [FAMILY_UUID][TYPE_UUID] = text_value_uuid,
    [FAMILY_BYTEA][TYPE_BINARY] = value_decode_bytea,

    [FAMILY_TEXT][TYPE_INT] = text_value_integer,
    [FAMILY_TEXT][TYPE_LONG] = text_value_integer,
    [FAMILY_TEXT][TYPE_FLOAT] = text_value_number_as_float,
    [FAMILY_TEXT][TYPE_DOUBLE] = text_value_number_as_float,
    [FAMILY_TEXT][TYPE_DECIMAL] = text_value_decimal,
    [FAMILY_TEXT][TYPE_UUID] = text_value_uuid,
    [FAMILY_TEXT][TYPE_BINARY] = text_value_raw,

    [FAMILY_OTHER][TYPE_BINARY] = text_value_raw,
};

static Mapping find_mapping(uint32_t oid)
{
    for (size_t i = 0; i < COUNT_OF(mappings); i++)
        if (mappings[i].oid == oid)
            return mappings[i];
    return (Mapping){oid, oid >= OID_FIRST_USER ? FAMILY_TEXT : FAMILY_OTHER, TYPE_STRING};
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

/* A bit for each TypeKind. */
static unsigned possible_kinds(uint32_t oid)
{
    Family family = find_mapping(oid).family;
    unsigned kinds = 1U << TYPE_STRING;

    for (unsigned kind = 0; kind < KIND_COUNT; kind++)
        kinds |= (unsigned)(decoders[family][kind] != NULL) << kind;
    return kinds;
}

bool pg_type_override(PgType type, Type wanted, Type *out, Error *err)
{
    unsigned kinds = possible_kinds(type.oid);
    char name[TYPE_TEXT_SIZE];

    if (wanted.is_list && !type.is_array) {
        error_set(err, ERROR_USAGE, "the column is not an array, so it cannot be a %s",
                  type_format(wanted, name));
        return reject_hint_types(kinds, err);
    }
    if ((kinds >> wanted.kind & 1) == 0) {
        error_set(err, ERROR_USAGE, "the column's %s cannot be held as %s",
                  type.is_array ? "elements" : "values", type_format(type_element(wanted), name));
        return reject_hint_types(kinds, err);
    }
    *out = wanted;
    out->is_list = wanted.is_list || (type.is_array && wanted.kind != TYPE_STRING);
    return true;
}

static TextKeyCheck *find_key_check(uint32_t oid, TypeKind kind)
{
    Family family = find_mapping(oid).family;

    if (kind == TYPE_STRING || kind == TYPE_BINARY)
        return NULL;
    if (family == FAMILY_TEXT)
        return kind == TYPE_UUID ? text_value_check_uuid_key : text_value_check_number_key;
    return family == FAMILY_MOMENT ? value_check_moment_key : NULL;
}

ValueDecoder value_decoder(PgType source, Type lake)
{
    CHECK((possible_kinds(source.oid) >> lake.kind & 1) != 0);
    return (ValueDecoder){.read = decoders[find_mapping(source.oid).family][lake.kind],
                          .is_list = lake.is_list,
                          .source = source,
                          .check_key = find_key_check(source.oid, lake.kind)};
}

void value_context_free(ValueContext *context)
{
    buffer_free(&context->scratch);
}
