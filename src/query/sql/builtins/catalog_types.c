/* What a type's oid and modifier mean. sql/expr/type_name.h says how a modifier is packed. */
#include "query/sql/builtins/catalog_lookup.h"
#include "query/sql/builtins/tables.h"

#define OF_TYPE(column) LOOK_UP("type_labels", column, "$1")

#define IS_STRING "$1 IN (1042, 1043)"
#define IS_BITS "$1 IN (1560, 1562)"
#define IS_TIME "$1 IN (1083, 1114, 1184, 1266)"
#define IS_NUMERIC "$1 = 1700"
#define IS_INTERVAL "$1 = 1186"
#define DIGITS "(($2 - 4) >> 16)"
#define SECOND_DIGITS "nullif($2 & 65535, 65535)"
#define INTERVAL_FIELDS                                                                        \
    "CASE $2 >> 16 WHEN 4 THEN 'year' WHEN 2 THEN 'month' WHEN 8 THEN 'day' "                  \
    "WHEN 1024 THEN 'hour' WHEN 2048 THEN 'minute' WHEN 4096 THEN 'second' "                   \
    "WHEN 6 THEN 'year to month' WHEN 1032 THEN 'day to hour' WHEN 3080 THEN 'day to minute' " \
    "WHEN 7176 THEN 'day to second' WHEN 3072 THEN 'hour to minute' "                          \
    "WHEN 7168 THEN 'hour to second' WHEN 6144 THEN 'minute to second' END"

static const Builtin rows[] = {
    {"format_type", "oid,int4", "text",
     .postgres = "coalesce(_walberg_modified(" OF_TYPE("base_oid") ", $2, " OF_TYPE(
         "base_label") ") || " OF_TYPE("brackets") ", _walberg_no_type($1))"},
    {"_walberg_no_type", "oid", "text", .duckdb = "['?\?\?', '-'][1 + CAST($1 = 0 AS INTEGER)]"},
    {"oidvectortypes", "oidvector", "text",
     .postgres = "array_to_string($1::oid[]::regtype[]::text[], ', ')"},
    /* With no modifier, "character" and "bit" would mean a length of 1. */
    ARGUMENTS_ONCE("_walberg_modified", "oid,int4,text", "text",
                   .duckdb = "CASE WHEN $2 = -1 AND $1 = 1042 THEN 'bpchar' "
                             "WHEN $2 = -1 AND $1 = 1560 THEN '\"bit\"' "
                             "WHEN $2 IS NULL OR $2 < 0 THEN $3 "
                             "WHEN " IS_STRING " THEN $3 || '(' || ($2 - 4) || ')' "
                             "WHEN " IS_BITS " THEN $3 || '(' || $2 || ')' "
                             "WHEN " IS_TIME " THEN replace($3, ' with', '(' || $2 || ') with') "
                             "WHEN " IS_NUMERIC " THEN $3 || '(' || " DIGITS
                             " || ',' || (xor(($2 - 4) & 2047, 1024) - 1024) || ')' "
                             "WHEN " IS_INTERVAL " THEN concat($3, ' ' || " INTERVAL_FIELDS
                             ", '(' || " SECOND_DIGITS " || ')') "
                             "ELSE $3 END"),

    {"_pg_char_max_length", "oid,int4", "int4",
     .duckdb =
         "CASE WHEN $2 < 0 THEN NULL WHEN " IS_STRING " THEN $2 - 4 WHEN " IS_BITS " THEN $2 END"},
    {"_pg_char_octet_length", "oid,int4", "int4",
     .duckdb = "CASE WHEN $1 = 25 OR " IS_STRING " THEN if($2 < 0, 1073741824, ($2 - 4) * 4) END"},
    {"_pg_numeric_precision", "oid,int4", "int4",
     .duckdb = "CASE $1 WHEN 21 THEN 16 WHEN 23 THEN 32 WHEN 20 THEN 64 WHEN 700 THEN 24 "
               "WHEN 701 THEN 53 WHEN 1700 THEN if($2 < 0, NULL, " DIGITS ") END"},
    {"_pg_numeric_precision_radix", "oid,int4", "int4",
     .duckdb = "CASE WHEN $1 IN (20, 21, 23, 700, 701) THEN 2 WHEN " IS_NUMERIC " THEN 10 END"},
    {"_pg_numeric_scale", "oid,int4", "int4",
     .duckdb = "CASE WHEN $1 IN (20, 21, 23) THEN 0 WHEN " IS_NUMERIC
               " AND $2 >= 0 THEN ($2 - 4) & 65535 END"},
    {"_pg_datetime_precision", "oid,int4", "int4",
     .duckdb = "CASE WHEN $1 = 1082 THEN 0 WHEN " IS_TIME " OR " IS_INTERVAL
               " THEN coalesce(" SECOND_DIGITS ", 6) END"},
    {"_pg_interval_type", "oid,int4", "text",
     .duckdb = "CASE WHEN " IS_INTERVAL " THEN upper(" INTERVAL_FIELDS
               ") || coalesce('(' || " SECOND_DIGITS " || ')', '') END"},
};

const BuiltinTable catalog_type_builtins = BUILTIN_TABLE(rows);
