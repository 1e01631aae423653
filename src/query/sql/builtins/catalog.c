/* The functions that describe what is in the catalog. */
#include "query/sql/builtins/catalog_lookup.h"
#include "query/sql/builtins/tables.h"

#define NOTHING .duckdb = "NULL"

/* Anyone may read anything, and do nothing else. */
#define READING "select|usage|connect|execute|member"
#define PRIVILEGE                                                                                \
    "\\s*(" READING "|insert|update|delete|truncate|references|trigger|create|temp|temporary)( " \
    "with (grant|admin) option)?\\s*"

/* A question about an object: with no user, with a user's name, and with a user's oid. `finder` is
 * a function that fails if there is no such object. */
// clang-format off
#define ASK(name, type, finder) \
    {name, type ",text", "bool", .postgres = "_walberg_may(" finder "($1), $2)"}, \
    {name, "name," type ",text", "bool", .postgres = "_walberg_may(" finder "($2), $3)"}, \
    {name, "oid," type ",text", "bool", .postgres = "_walberg_may(" finder "($2), $3)"}
#define ASK_BY_OID_OR_NAME(name, finder) ASK(name, "oid", ""), ASK(name, "text", finder)
#define ASK_OF_COLUMN(table, column) \
    {"has_column_privilege", table "," column ",text", "bool", \
     .postgres = "has_table_privilege($1, $3)"}, \
    {"has_column_privilege", "name," table "," column ",text", "bool", \
     .postgres = "has_table_privilege($2, $4)"}, \
    {"has_column_privilege", "oid," table "," column ",text", "bool", \
     .postgres = "has_table_privilege($2, $4)"}
// clang-format on

/* A size in units of 2^bits, if that takes fewer than 10240 of them. */
#define HALF_UNITS(bits) "(abs(CAST($1 AS HUGEINT)) >> (" #bits " - 1))"
#define IN_UNITS(bits, unit) "sign($1) * ((" HALF_UNITS(bits) " + 1) >> 1) || ' " unit "' "
#define IF_FEW(bits, unit) "WHEN " HALF_UNITS(bits) " < 20479 THEN " IN_UNITS(bits, unit)

static const Builtin rows[] = {
    {"_walberg_look_up", "text,text,any", "text", .rewrite = lookup_rewrite},

    /* These skip the schemas that do not exist, as that of "$user" mostly does not. */
    {"current_schema", "", "name", .postgres = LOOK_UP("search_path", "name", "1")},
    {"current_schemas", "bool", "name[]",
     .postgres = "case when $1 is not null then array(select name from pg_walberg.search_path "
                 "where $1 or place > 0 order by place) end"},

    {"pg_table_is_visible", "oid", "bool",
     .postgres = LOOK_UP("relation_labels", "is_visible", "$1")},
    {"pg_type_is_visible", "oid", "bool", .postgres = LOOK_UP("type_labels", "is_visible", "$1")},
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
    {"pg_client_encoding", "", "name", .postgres = "current_setting('client_encoding')"},
    {"getdatabaseencoding", "", "name", .duckdb = "'UTF8'"},
    {"pg_tablespace_location", "oid", "text", .duckdb = "CASE WHEN $1 IS NOT NULL THEN '' END"},
    {"pg_is_in_recovery", "", "bool", .duckdb = "false"},
    {"pg_my_temp_schema", "", "oid", .duckdb = "0"},
    {"pg_is_other_temp_schema", "oid", "bool", .duckdb = "$1 <> $1"},
    {"pg_relation_is_publishable", "regclass", "bool", .duckdb = "$1 <> $1"},

    {"pg_get_viewdef", "oid", "text", .postgres = LOOK_UP("views", "definition", "$1")},
    {"pg_get_viewdef", "oid,bool", "text", .postgres = "pg_get_viewdef($1)"},
    {"pg_get_viewdef", "oid,int4", "text", .postgres = "pg_get_viewdef($1)"},
    {"pg_get_viewdef", "text", "text", .postgres = "pg_get_viewdef(regclassin($1))"},
    {"pg_get_viewdef", "text,bool", "text", .postgres = "pg_get_viewdef(regclassin($1))"},
    {"pg_get_constraintdef", "oid", "text",
     .postgres = "'PRIMARY KEY (' || " LOOK_UP("key_texts", "columns", "$1") " || ')'"},
    {"pg_get_constraintdef", "oid,bool", "text", .postgres = "pg_get_constraintdef($1)"},
    {"pg_get_indexdef", "oid", "text", .postgres = LOOK_UP("key_texts", "statement", "$1")},
    {"pg_get_indexdef", "oid,int4,bool", "text",
     .postgres = "case when $2 = 0 and $3 then _walberg_short_index($1) when $2 = 0 then "
                 "pg_get_indexdef($1) "
                 "when _walberg_key_column($1, 1) is not null and $2 is not null then "
                 "coalesce(_walberg_key_column($1, $2), '') end"},
    {"_walberg_short_index", "oid", "text",
     .postgres = LOOK_UP("key_texts", "short_statement", "$1")},
    {"_walberg_key_column", "oid,int4", "text",
     .postgres = "quote_ident(" LOOK_UP("key_columns", "name", "$1::text || '.' || $2::text") ")"},
    {"pg_get_function_arguments", "oid", "text",
     .postgres = LOOK_UP("functions", "arguments", "$1")},
    {"pg_get_function_identity_arguments", "oid", "text",
     .postgres = "pg_get_function_arguments($1)"},
    {"pg_get_function_result", "oid", "text", .postgres = LOOK_UP("functions", "result", "$1")},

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

    {"_walberg_may", "any,text", "bool",
     .duckdb = "CASE WHEN NOT regexp_full_match($2, '" PRIVILEGE "(," PRIVILEGE ")*', 'i') "
               "THEN wb_fail('22023', 'unrecognized privilege type: \"' || $2 || '\"') IS NULL "
               "WHEN $1 IS NOT NULL THEN regexp_matches($2, '(^|,)\\s*(" READING
               ")\\s*(,|$$)', 'i') END"},
    ASK_BY_OID_OR_NAME("has_table_privilege", "regclassin"),
    ASK_BY_OID_OR_NAME("has_any_column_privilege", "regclassin"),
    ASK_BY_OID_OR_NAME("has_sequence_privilege", "regclassin"),
    ASK_BY_OID_OR_NAME("has_schema_privilege", "_walberg_schema"),
    ASK_BY_OID_OR_NAME("has_type_privilege", "regtypein"),
    ASK_BY_OID_OR_NAME("has_database_privilege", ""),
    ASK_BY_OID_OR_NAME("has_function_privilege", ""),
    ASK_BY_OID_OR_NAME("has_tablespace_privilege", ""),
    ASK("pg_has_role", "name", ""),
    ASK("pg_has_role", "oid", ""),
    ASK_OF_COLUMN("text", "text"),
    ASK_OF_COLUMN("text", "int2"),
    ASK_OF_COLUMN("oid", "text"),
    ASK_OF_COLUMN("oid", "int2"),
    /* Every list of privileges in the catalog is NULL. */
    {"aclexplode", "aclitem[]", "(grantor oid,grantee oid,privilege_type text,is_grantable bool)",
     .duckdb = "CASE WHEN len($1) > 0 THEN [{'f0': CAST(0 AS BIGINT), 'f1': CAST(0 AS BIGINT), "
               "'f2': wb_fail('0A000', 'walberg cannot explode ' || $1[1]), 'f3': false}] END",
     .kind = BUILTIN_SET},

    {"_pg_expandarray", "anyarray", "(x anyelement,n int4)",
     .duckdb = "list_transform($1, lambda item, place: {'f0': item, 'f1': CAST(place AS INTEGER)})",
     .kind = BUILTIN_SET},
};

const BuiltinTable catalog_builtins = BUILTIN_TABLE(rows);
