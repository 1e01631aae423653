/* The functions that describe what is in the catalog. They read the views of catalog/facts.c. */
#include "query/sql/builtins/tables.h"

#define NOTHING .duckdb = "NULL"
#define KEY_COLUMNS                                                                               \
    "(select string_agg(quote_ident(c.name), ', ' order by place) from pg_walberg.key_columns c " \
    "where key_oid = k.oid)"

/* The three forms of a question about privileges, for an object that is given by its oid or name.
 * `rest` are the arguments after the object. Anyone may read anything, and do nothing else. */
#define MAY(privileges) \
    "regexp_matches(" privileges ", '(^|,) *(select|usage|connect|execute|member) *(,|$$)', 'i')"
#define PRIVILEGE_ROWS(name, object)                                 \
    {name, object ",text", "bool", .duckdb = MAY("$2")},             \
        {name, "name," object ",text", "bool", .duckdb = MAY("$3")}, \
    {                                                                \
        name, "oid," object ",text", "bool", .duckdb = MAY("$3")     \
    }
#define PRIVILEGE(name) PRIVILEGE_ROWS(name, "text"), PRIVILEGE_ROWS(name, "oid")
#define COLUMN_PRIVILEGE_ROWS(column)                                                  \
    {"has_column_privilege", column ",text", "bool", .duckdb = MAY("$3")},             \
        {"has_column_privilege", "name," column ",text", "bool", .duckdb = MAY("$4")}, \
    {                                                                                  \
        "has_column_privilege", "oid," column ",text", "bool", .duckdb = MAY("$4")     \
    }

/* A size in units of 2^bits, if that takes fewer than 10240 of them. */
#define HALF_UNITS(bits) "(abs(CAST($1 AS HUGEINT)) >> (" #bits " - 1))"
#define IN_UNITS(bits, unit) "sign($1) * ((" HALF_UNITS(bits) " + 1) >> 1) || ' " unit "' "
#define IF_FEW(bits, unit) "WHEN " HALF_UNITS(bits) " < 20479 THEN " IN_UNITS(bits, unit)

static const Builtin rows[] = {
    /* These skip the schemas that do not exist, as that of "$user" mostly does not. */
    {"current_schema", "", "name",
     .postgres =
         "(select name from pg_walberg.search_path where place > 0 order by place limit 1)"},
    {"current_schemas", "bool", "name[]",
     .postgres = "case when $1 is not null then array(select name from pg_walberg.search_path "
                 "where $1 or place > 0 order by place) end"},

    {"pg_table_is_visible", "oid", "bool",
     .postgres = "(select is_visible from pg_walberg.relations where oid = $1)"},
    {"pg_type_is_visible", "oid", "bool",
     .postgres = "(select is_visible from pg_walberg.types where oid = $1)"},
    /* All of these that there are belong to pg_catalog. */
    {"pg_function_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_collation_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_operator_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_opclass_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_conversion_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_statistics_obj_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_ts_config_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_ts_dict_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_ts_parser_is_visible", "oid", "bool", .duckdb = "$1 = $1"},
    {"pg_ts_template_is_visible", "oid", "bool", .duckdb = "$1 = $1"},

    {"pg_get_userbyid", "oid", "name",
     .postgres =
         "case when $1 = 10 then current_user::text else 'unknown (OID=' || $1::text || ')' end"},
    {"pg_encoding_to_char", "int4", "name",
     .duckdb = "CASE WHEN $1 = 6 THEN 'UTF8' WHEN $1 = 0 THEN 'SQL_ASCII' WHEN $1 IS NOT NULL THEN "
               "'' END"},
    {"pg_tablespace_location", "oid", "text", .duckdb = "CASE WHEN $1 IS NOT NULL THEN '' END"},
    {"pg_is_in_recovery", "", "bool", .duckdb = "false"},
    {"pg_my_temp_schema", "", "oid", .duckdb = "0"},
    {"pg_is_other_temp_schema", "oid", "bool", .duckdb = "$1 <> $1"},
    {"pg_relation_is_publishable", "regclass", "bool", .duckdb = "$1 <> $1"},

    {"pg_get_viewdef", "oid", "text",
     .postgres = "(select definition from pg_walberg.views where oid = $1)"},
    {"pg_get_viewdef", "oid,bool", "text", .postgres = "pg_get_viewdef($1)"},
    {"pg_get_viewdef", "oid,int4", "text", .postgres = "pg_get_viewdef($1)"},
    {"pg_get_viewdef", "text", "text", .postgres = "pg_get_viewdef(regclassin($1))"},
    {"pg_get_viewdef", "text,bool", "text", .postgres = "pg_get_viewdef(regclassin($1))"},
    {"pg_get_constraintdef", "oid", "text",
     .postgres =
         "(select 'PRIMARY KEY (' || string_agg(quote_ident(name), ', ' order by place) || ')' "
         "from pg_walberg.key_columns where key_oid = $1)"},
    {"pg_get_constraintdef", "oid,bool", "text", .postgres = "pg_get_constraintdef($1)"},
    {"pg_get_indexdef", "oid", "text", .postgres = "_walberg_index($1, false)"},
    {"pg_get_indexdef", "oid,int4,bool", "text",
     .postgres = "case when $2 = 0 then _walberg_index($1, $3) else (select quote_ident(name) "
                 "from pg_walberg.key_columns where key_oid = $1 and place = $2) end"},
    {"_walberg_index", "oid,bool", "text",
     .postgres = "(select 'CREATE UNIQUE INDEX ' || quote_ident(name) || ' ON ' || "
                 "case when $2 and is_visible then '' else quote_ident(schema) || '.' end || "
                 "quote_ident(table_name) || ' USING btree (' || " KEY_COLUMNS " || ')' "
                 "from pg_walberg.keys k where oid = $1)"},
    {"pg_get_function_arguments", "oid", "text",
     .postgres = "(select arguments from pg_walberg.functions where oid = $1)"},
    {"pg_get_function_identity_arguments", "oid", "text",
     .postgres = "pg_get_function_arguments($1)"},
    {"pg_get_function_result", "oid", "text",
     .postgres = "(select result from pg_walberg.functions where oid = $1)"},

    /* The lake keeps none of these. */
    {"obj_description", "oid", "text", NOTHING},
    {"obj_description", "oid,name", "text", NOTHING},
    {"shobj_description", "oid,name", "text", NOTHING},
    {"col_description", "oid,int4", "text", NOTHING},
    {"pg_get_expr", "pg_node_tree,oid", "text", NOTHING},
    {"pg_get_expr", "pg_node_tree,oid,bool", "text", NOTHING},
    {"pg_get_serial_sequence", "text,text", "text", NOTHING},
    {"pg_get_triggerdef", "oid", "text", NOTHING},
    {"pg_get_triggerdef", "oid,bool", "text", NOTHING},
    {"pg_get_ruledef", "oid", "text", NOTHING},
    {"pg_get_ruledef", "oid,bool", "text", NOTHING},
    {"pg_get_partkeydef", "oid", "text", NOTHING},
    {"pg_get_functiondef", "oid", "text", NOTHING},
    {"pg_get_function_sqlbody", "oid", "text", NOTHING},
    {"pg_get_statisticsobjdef", "oid", "text", NOTHING},
    {"pg_get_statisticsobjdef_columns", "oid", "text", NOTHING},
    {"pg_available_extensions", "", "(name name,default_version text,comment text)",
     .duckdb = "CAST([] AS STRUCT(f0 VARCHAR, f1 VARCHAR, f2 VARCHAR)[])", .kind = BUILTIN_SET},
    {"pg_partition_ancestors", "regclass", "regclass", .duckdb = "[]", .kind = BUILTIN_SET},

    /* Sizes are not known without reading every table's manifests. */
    {"pg_relation_size", "regclass", "int8", NOTHING},
    {"pg_relation_size", "regclass,text", "int8", NOTHING},
    {"pg_table_size", "regclass", "int8", NOTHING},
    {"pg_indexes_size", "regclass", "int8", NOTHING},
    {"pg_total_relation_size", "regclass", "int8", NOTHING},
    {"pg_database_size", "name", "int8", NOTHING},
    {"pg_database_size", "oid", "int8", NOTHING},
    {"pg_tablespace_size", "oid", "int8", NOTHING},
    {"pg_stat_get_numscans", "oid", "int8", NOTHING},
    {"pg_size_pretty", "int8", "text",
     // clang-format off
     .duckdb = "CASE WHEN $1 BETWEEN -10239 AND 10239 THEN $1 || ' bytes' "
               IF_FEW(10, "kB") IF_FEW(20, "MB") IF_FEW(30, "GB") IF_FEW(40, "TB")
               "ELSE " IN_UNITS(50, "PB") "END"},
    // clang-format on
    {"pg_size_pretty", "numeric", "text",
     .postgres = "case when abs($1) < 10240 then $1::text || ' bytes' else "
                 "pg_size_pretty(trunc($1)::int8) end"},

    PRIVILEGE("has_table_privilege"),
    PRIVILEGE("has_any_column_privilege"),
    PRIVILEGE("has_sequence_privilege"),
    PRIVILEGE("has_schema_privilege"),
    PRIVILEGE("has_database_privilege"),
    PRIVILEGE("has_function_privilege"),
    PRIVILEGE("has_type_privilege"),
    PRIVILEGE("has_tablespace_privilege"),
    PRIVILEGE_ROWS("pg_has_role", "name"),
    PRIVILEGE_ROWS("pg_has_role", "oid"),
    COLUMN_PRIVILEGE_ROWS("text,text"),
    COLUMN_PRIVILEGE_ROWS("text,int2"),
    COLUMN_PRIVILEGE_ROWS("oid,text"),
    COLUMN_PRIVILEGE_ROWS("oid,int2"),

    {"_pg_expandarray", "anyarray", "(x anyelement,n int4)",
     .duckdb = "list_transform($1, lambda item, place: {'f0': item, 'f1': CAST(place AS INTEGER)})",
     .kind = BUILTIN_SET},
};

const BuiltinTable catalog_builtins = BUILTIN_TABLE(rows);
