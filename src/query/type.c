#include "query/type.h"

#include <string.h>

#define BUILTIN(oid_, array_oid_, name_, sql_name_, length_, category_, form_)                 \
    {                                                                                          \
        .oid = (oid_), .array_oid = (array_oid_), .schema = "pg_catalog", .name = (name_),     \
        .sql_name = (sql_name_), .length = (length_), .category = (category_), .form = (form_) \
    }

static const BaseType builtins[] = {
    BUILTIN(OID_BOOL, 1000, "bool", "boolean", 1, 'B', FORM_BOOL),
    BUILTIN(OID_BYTEA, 1001, "bytea", "bytea", -1, 'U', FORM_BYTES),
    BUILTIN(OID_CHAR, 1002, "char", "\"char\"", 1, 'Z', FORM_TEXT),
    BUILTIN(OID_NAME, 1003, "name", "name", 64, 'S', FORM_TEXT),
    BUILTIN(OID_INT8, 1016, "int8", "bigint", 8, 'N', FORM_INT8),
    BUILTIN(OID_INT2, 1005, "int2", "smallint", 2, 'N', FORM_INT2),
    BUILTIN(OID_INT2VECTOR, 1006, "int2vector", "int2vector", -1, 'A', FORM_VECTOR),
    BUILTIN(OID_INT4, 1007, "int4", "integer", 4, 'N', FORM_INT4),
    BUILTIN(OID_REGPROC, 1008, "regproc", "regproc", 4, 'N', FORM_OID),
    BUILTIN(OID_TEXT, 1009, "text", "text", -1, 'S', FORM_TEXT),
    BUILTIN(OID_OID, 1028, "oid", "oid", 4, 'N', FORM_OID),
    BUILTIN(OID_TID, 1010, "tid", "tid", 6, 'U', FORM_TEXT),
    BUILTIN(OID_XID, 1011, "xid", "xid", 4, 'U', FORM_TEXT),
    BUILTIN(OID_CID, 1012, "cid", "cid", 4, 'U', FORM_TEXT),
    BUILTIN(OID_OIDVECTOR, 1013, "oidvector", "oidvector", -1, 'A', FORM_VECTOR),
    BUILTIN(OID_JSON, 199, "json", "json", -1, 'U', FORM_TEXT),
    BUILTIN(OID_XML, 143, "xml", "xml", -1, 'U', FORM_TEXT),
    BUILTIN(OID_PG_NODE_TREE, 0, "pg_node_tree", "pg_node_tree", -1, 'Z', FORM_TEXT),
    BUILTIN(OID_POINT, 1017, "point", "point", 16, 'G', FORM_TEXT),
    BUILTIN(OID_LSEG, 1018, "lseg", "lseg", 32, 'G', FORM_TEXT),
    BUILTIN(OID_PATH, 1019, "path", "path", -1, 'G', FORM_TEXT),
    BUILTIN(OID_BOX, 1020, "box", "box", 32, 'G', FORM_TEXT),
    BUILTIN(OID_POLYGON, 1027, "polygon", "polygon", -1, 'G', FORM_TEXT),
    BUILTIN(OID_LINE, 629, "line", "line", 24, 'G', FORM_TEXT),
    BUILTIN(OID_CIDR, 651, "cidr", "cidr", -1, 'I', FORM_TEXT),
    BUILTIN(OID_FLOAT4, 1021, "float4", "real", 4, 'N', FORM_FLOAT4),
    BUILTIN(OID_FLOAT8, 1022, "float8", "double precision", 8, 'N', FORM_FLOAT8),
    BUILTIN(OID_UNKNOWN, 0, "unknown", "unknown", -2, 'X', FORM_TEXT),
    BUILTIN(OID_CIRCLE, 719, "circle", "circle", 24, 'G', FORM_TEXT),
    BUILTIN(OID_MACADDR8, 775, "macaddr8", "macaddr8", 8, 'U', FORM_TEXT),
    BUILTIN(OID_MONEY, 791, "money", "money", 8, 'N', FORM_TEXT),
    BUILTIN(OID_MACADDR, 1040, "macaddr", "macaddr", 6, 'U', FORM_TEXT),
    BUILTIN(OID_INET, 1041, "inet", "inet", -1, 'I', FORM_TEXT),
    BUILTIN(OID_ACLITEM, 1034, "aclitem", "aclitem", 12, 'U', FORM_TEXT),
    BUILTIN(OID_BPCHAR, 1014, "bpchar", "character", -1, 'S', FORM_TEXT),
    BUILTIN(OID_VARCHAR, 1015, "varchar", "character varying", -1, 'S', FORM_TEXT),
    BUILTIN(OID_DATE, 1182, "date", "date", 4, 'D', FORM_DATE),
    BUILTIN(OID_TIME, 1183, "time", "time without time zone", 8, 'D', FORM_TIME),
    BUILTIN(OID_TIMESTAMP, 1115, "timestamp", "timestamp without time zone", 8, 'D',
            FORM_TIMESTAMP),
    BUILTIN(OID_TIMESTAMPTZ, 1185, "timestamptz", "timestamp with time zone", 8, 'D',
            FORM_TIMESTAMPTZ),
    BUILTIN(OID_INTERVAL, 1187, "interval", "interval", 16, 'T', FORM_INTERVAL),
    BUILTIN(OID_TIMETZ, 1270, "timetz", "time with time zone", 12, 'D', FORM_TEXT),
    BUILTIN(OID_BIT, 1561, "bit", "bit", -1, 'V', FORM_TEXT),
    BUILTIN(OID_VARBIT, 1563, "varbit", "bit varying", -1, 'V', FORM_TEXT),
    BUILTIN(OID_NUMERIC, 1231, "numeric", "numeric", -1, 'N', FORM_NUMERIC),
    BUILTIN(OID_REGCLASS, 2210, "regclass", "regclass", 4, 'N', FORM_OID),
    BUILTIN(OID_REGTYPE, 2211, "regtype", "regtype", 4, 'N', FORM_OID),
    BUILTIN(OID_RECORD, 2287, "record", "record", -1, 'P', FORM_RECORD),
    BUILTIN(OID_VOID, 0, "void", "void", 4, 'P', FORM_TEXT),
    BUILTIN(OID_UUID, 2951, "uuid", "uuid", 16, 'U', FORM_TEXT),
    BUILTIN(OID_PG_LSN, 3221, "pg_lsn", "pg_lsn", 8, 'U', FORM_TEXT),
    BUILTIN(OID_TSVECTOR, 3643, "tsvector", "tsvector", -1, 'U', FORM_TEXT),
    BUILTIN(OID_TSQUERY, 3645, "tsquery", "tsquery", -1, 'U', FORM_TEXT),
    BUILTIN(OID_JSONB, 3807, "jsonb", "jsonb", -1, 'U', FORM_TEXT),
    BUILTIN(OID_INT4RANGE, 3905, "int4range", "int4range", -1, 'R', FORM_TEXT),
    BUILTIN(OID_NUMRANGE, 3907, "numrange", "numrange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_TSRANGE, 3909, "tsrange", "tsrange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_TSTZRANGE, 3911, "tstzrange", "tstzrange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_DATERANGE, 3913, "daterange", "daterange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_INT8RANGE, 3927, "int8range", "int8range", -1, 'R', FORM_TEXT),
    BUILTIN(OID_JSONPATH, 4073, "jsonpath", "jsonpath", -1, 'U', FORM_TEXT),
    BUILTIN(OID_REGNAMESPACE, 4090, "regnamespace", "regnamespace", 4, 'N', FORM_OID),
    BUILTIN(OID_REGROLE, 4097, "regrole", "regrole", 4, 'N', FORM_OID),
    BUILTIN(OID_INT4MULTIRANGE, 6150, "int4multirange", "int4multirange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_NUMMULTIRANGE, 6151, "nummultirange", "nummultirange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_TSMULTIRANGE, 6152, "tsmultirange", "tsmultirange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_TSTZMULTIRANGE, 6153, "tstzmultirange", "tstzmultirange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_DATEMULTIRANGE, 6155, "datemultirange", "datemultirange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_INT8MULTIRANGE, 6157, "int8multirange", "int8multirange", -1, 'R', FORM_TEXT),
    BUILTIN(OID_XID8, 271, "xid8", "xid8", 8, 'U', FORM_TEXT),
};

const BaseType *base_types(size_t *count)
{
    *count = COUNT_OF(builtins);
    return builtins;
}

const BaseType *base_type_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(builtins); i++)
        if (strcmp(builtins[i].name, name) == 0)
            return &builtins[i];
    return NULL;
}

bool sql_type_find(uint32_t oid, SqlType *out)
{
    for (size_t i = 0; oid != 0 && i < COUNT_OF(builtins); i++) {
        if (builtins[i].oid == oid || builtins[i].array_oid == oid) {
            *out =
                (SqlType){.base = &builtins[i], .is_array = builtins[i].oid != oid, .modifier = -1};
            return true;
        }
    }
    return false;
}

SqlType sql_type(uint32_t oid)
{
    SqlType type;

    CHECK(sql_type_find(oid, &type));
    return type;
}
