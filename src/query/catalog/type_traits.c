#include "query/catalog/type_traits.h"

#include <stdio.h>
#include <string.h>

#define PSEUDO(oid_, name_, sql_name_, length_)                                          \
    {                                                                                    \
        .oid = (oid_), .schema = "pg_catalog", .name = (name_), .sql_name = (sql_name_), \
        .length = (length_), .category = 'P', .form = FORM_TEXT                          \
    }

enum {
    COLLATION_DEFAULT = 100,
    COLLATION_C = 950,
    OID_FIRST_TYPE_FUNCTION = 7000, /* Postgres 15 uses none from here to 9999 */
    FUNCTION_NAME_SIZE = 32,
};

static const char *const function_endings[] = {"in", "out", "recv", "send"};

typedef struct {
    uint32_t oid;
    const char *stem;    /* of the names of its functions */
    const char *letters; /* typtype, typalign and typstorage */
    bool is_preferred;
    uint32_t element_oid;
    uint32_t collation_oid;
} Row;

/* The first rows stand for many types each. */
enum {
    ROW_ARRAY,
    ROW_ENUM,
    ROW_OTHER,
};

static const Row rows[] = {
    [ROW_ARRAY] = {0, "array_", "bix", false, 0, 0},
    [ROW_ENUM] = {0, "enum_", "eip", false, 0, 0},
    [ROW_OTHER] = {0, "text", "bix", false, 0, 0},
    {OID_BOOL, "bool", "bcp", true, 0, 0},
    {OID_BYTEA, "bytea", "bix", false, 0, 0},
    {OID_CHAR, "char", "bcp", false, 0, 0},
    {OID_NAME, "name", "bcp", false, OID_CHAR, COLLATION_C},
    {OID_INT8, "int8", "bdp", false, 0, 0},
    {OID_INT2, "int2", "bsp", false, 0, 0},
    {OID_INT2VECTOR, "int2vector", "bip", false, OID_INT2, 0},
    {OID_INT4, "int4", "bip", false, 0, 0},
    {OID_REGPROC, "regproc", "bip", false, 0, 0},
    {OID_TEXT, "text", "bix", true, 0, COLLATION_DEFAULT},
    {OID_OID, "oid", "bip", true, 0, 0},
    {OID_TID, "tid", "bsp", false, 0, 0},
    {OID_XID, "xid", "bip", false, 0, 0},
    {OID_CID, "cid", "bip", false, 0, 0},
    {OID_OIDVECTOR, "oidvector", "bip", false, OID_OID, 0},
    {OID_JSON, "json_", "bix", false, 0, 0},
    {OID_XML, "xml_", "bix", false, 0, 0},
    {OID_PG_NODE_TREE, "pg_node_tree_", "bix", false, 0, COLLATION_DEFAULT},
    {OID_POINT, "point_", "bdp", false, OID_FLOAT8, 0},
    {OID_LSEG, "lseg_", "bdp", false, OID_POINT, 0},
    {OID_PATH, "path_", "bdx", false, 0, 0},
    {OID_BOX, "box_", "bdp", false, OID_POINT, 0},
    {OID_POLYGON, "poly_", "bdx", false, 0, 0},
    {OID_LINE, "line_", "bdp", false, OID_FLOAT8, 0},
    {OID_CIDR, "cidr_", "bim", false, 0, 0},
    {OID_FLOAT4, "float4", "bip", false, 0, 0},
    {OID_FLOAT8, "float8", "bdp", true, 0, 0},
    {OID_UNKNOWN, "unknown", "pcp", false, 0, 0},
    {OID_CIRCLE, "circle_", "bdp", false, 0, 0},
    {OID_MACADDR8, "macaddr8_", "bip", false, 0, 0},
    {OID_MONEY, "cash_", "bdp", false, 0, 0},
    {OID_MACADDR, "macaddr_", "bip", false, 0, 0},
    {OID_INET, "inet_", "bim", true, 0, 0},
    {OID_ACLITEM, "aclitem", "bip", false, 0, 0},
    {OID_BPCHAR, "bpchar", "bix", false, 0, COLLATION_DEFAULT},
    {OID_VARCHAR, "varchar", "bix", false, 0, COLLATION_DEFAULT},
    {OID_DATE, "date_", "bip", false, 0, 0},
    {OID_TIME, "time_", "bdp", false, 0, 0},
    {OID_TIMESTAMP, "timestamp_", "bdp", false, 0, 0},
    {OID_TIMESTAMPTZ, "timestamptz_", "bdp", true, 0, 0},
    {OID_INTERVAL, "interval_", "bdp", true, 0, 0},
    {OID_TIMETZ, "timetz_", "bdp", false, 0, 0},
    {OID_BIT, "bit_", "bix", false, 0, 0},
    {OID_VARBIT, "varbit_", "bix", true, 0, 0},
    {OID_NUMERIC, "numeric_", "bim", false, 0, 0},
    {OID_REGCLASS, "regclass", "bip", false, 0, 0},
    {OID_REGTYPE, "regtype", "bip", false, 0, 0},
    {OID_RECORD, "record_", "pdx", false, 0, 0},
    {OID_ANY, "any_", "pip", false, 0, 0},
    {OID_ANYARRAY, "anyarray_", "pdx", false, 0, 0},
    {OID_VOID, "void_", "pip", false, 0, 0},
    {OID_TRIGGER, "trigger_", "pip", false, 0, 0},
    {OID_INTERNAL, "internal_", "pdp", false, 0, 0},
    {OID_ANYELEMENT, "anyelement_", "pip", false, 0, 0},
    {OID_UUID, "uuid_", "bcp", false, 0, 0},
    {OID_PG_LSN, "pg_lsn_", "bdp", false, 0, 0},
    {OID_TSVECTOR, "tsvector", "bix", false, 0, 0},
    {OID_TSQUERY, "tsquery", "bip", false, 0, 0},
    {OID_JSONB, "jsonb_", "bix", false, 0, 0},
    {OID_INT4RANGE, "range_", "rix", false, 0, 0},
    {OID_NUMRANGE, "range_", "rix", false, 0, 0},
    {OID_TSRANGE, "range_", "rdx", false, 0, 0},
    {OID_TSTZRANGE, "range_", "rdx", false, 0, 0},
    {OID_DATERANGE, "range_", "rix", false, 0, 0},
    {OID_INT8RANGE, "range_", "rdx", false, 0, 0},
    {OID_JSONPATH, "jsonpath_", "bix", false, 0, 0},
    {OID_REGNAMESPACE, "regnamespace", "bip", false, 0, 0},
    {OID_REGROLE, "regrole", "bip", false, 0, 0},
    {OID_INT4MULTIRANGE, "multirange_", "mix", false, 0, 0},
    {OID_NUMMULTIRANGE, "multirange_", "mix", false, 0, 0},
    {OID_TSMULTIRANGE, "multirange_", "mdx", false, 0, 0},
    {OID_TSTZMULTIRANGE, "multirange_", "mdx", false, 0, 0},
    {OID_DATEMULTIRANGE, "multirange_", "mix", false, 0, 0},
    {OID_INT8MULTIRANGE, "multirange_", "mdx", false, 0, 0},
    {OID_XID8, "xid8", "bdp", false, 0, 0},
};

static const BaseType pseudo_types[] = {
    PSEUDO(OID_ANY, "any", "\"any\"", 4),
    PSEUDO(OID_ANYARRAY, "anyarray", "anyarray", -1),
    PSEUDO(OID_TRIGGER, "trigger", "trigger", 4),
    PSEUDO(OID_INTERNAL, "internal", "internal", 8),
    PSEUDO(OID_ANYELEMENT, "anyelement", "anyelement", 4),
};

const BaseType *type_pseudo_types(size_t *count)
{
    *count = COUNT_OF(pseudo_types);
    return pseudo_types;
}

const BaseType *type_own_named(const char *name)
{
    for (size_t at = 0; at < COUNT_OF(pseudo_types); at++)
        if (strcmp(name, pseudo_types[at].name) == 0)
            return &pseudo_types[at];
    return base_type_named(name);
}

static const Row *row_of(const BaseType *base)
{
    for (size_t at = 0; at < COUNT_OF(rows); at++)
        if (rows[at].oid == base->oid)
            return &rows[at];
    return &rows[base->category == 'E' ? ROW_ENUM : ROW_OTHER];
}

static size_t first_with_stem(const char *stem)
{
    size_t at = 0;

    while (strcmp(rows[at].stem, stem) != 0)
        at++;
    return at;
}

static uint32_t input_oid(const Row *row)
{
    return (uint32_t)(OID_FIRST_TYPE_FUNCTION +
                      first_with_stem(row->stem) * COUNT_OF(function_endings));
}

TypeTraits type_traits(const BaseType *base, bool is_array)
{
    const Row *row = row_of(base);

    if (!is_array)
        return (TypeTraits){row->letters[0],   row->letters[1],  row->letters[2],
                            row->is_preferred, row->element_oid, row->collation_oid,
                            input_oid(row)};
    return (TypeTraits){
        .kind = row->letters[0] == 'p' ? 'p' : 'b',
        .alignment = row->letters[1] == 'd' ? 'd' : 'i',
        .storage = 'x',
        .element_oid = base->oid,
        .collation_oid = row->collation_oid,
        .input_oid = input_oid(&rows[ROW_ARRAY]),
    };
}

void type_visit_functions(TypeFunctionVisit *visit, void *context)
{
    char name[FUNCTION_NAME_SIZE];

    for (size_t at = 0; at < COUNT_OF(rows); at++) {
        if (first_with_stem(rows[at].stem) != at)
            continue;
        for (uint32_t ending = 0; ending < COUNT_OF(function_endings); ending++) {
            (void)snprintf(name, sizeof name, "%s%s", rows[at].stem, function_endings[ending]);
            visit(context, input_oid(&rows[at]) + ending, name);
        }
    }
}
