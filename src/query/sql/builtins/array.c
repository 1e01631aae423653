/* Functions and operators on arrays, which have one dimension here, and series. */
#include "query/sql/builtins/tables.h"

#define SET .kind = BUILTIN_SET
#define LENGTH "CASE WHEN $2 = 1 THEN nullif(len($1), 0) END"
#define VECTOR_LENGTH "CASE WHEN $2 = 1 THEN len($1) END"

/* DuckDB passes over a NULL among those sought, which Postgres never finds. */
#define CONTAINS(whole, part) \
    "list_has_all($k" whole ", $k" part ") > (list_count($" part ") < len($" part "))"

/* `first` is the first subscript. An empty vector has bounds, but an empty array has none. */
#define BOUND_ROWS(type, first, length)                                             \
    {"array_lower", type ",int4", "int4", .duckdb = "0 * " length " + " first},     \
        {"array_upper", type ",int4", "int4", .duckdb = length " + " first " - 1"}, \
        {"array_position", type ",anyelement", "int4",                              \
         .duckdb = "list_position($k1, $k2) + " first " - 1"},                      \
    {                                                                               \
        "generate_subscripts", type ",int4", "int4",                                \
            .duckdb = "range(" first ", " length " + " first ")", SET               \
    }

#define SERIES_ROWS(type)                                                               \
    {"generate_series", type "," type, type, .duckdb = "generate_series($1, $2)", SET}, \
    {                                                                                   \
        "generate_series", type "," type "," type, type,                                \
            .duckdb = "generate_series($1, $2, wb_step($3))", SET                       \
    }

static const Builtin rows[] = {
    BOUND_ROWS("anyarray", "1", LENGTH),
    BOUND_ROWS("int2vector", "0", VECTOR_LENGTH),
    BOUND_ROWS("oidvector", "0", VECTOR_LENGTH),
    {"array_length", "anyarray,int4", "int4", .duckdb = LENGTH},
    {"cardinality", "anyarray", "int4", .duckdb = "len($1)"},
    {"array_ndims", "anyarray", "int4", .duckdb = "CASE WHEN len($1) > 0 THEN 1 END"},
    {"array_dims", "anyarray", "text", .duckdb = "'[1:' || nullif(len($1), 0) || ']'"},
    {"@>", "anyarray,anyarray", "bool", .duckdb = CONTAINS("1", "2")},
    {"<@", "anyarray,anyarray", "bool", .duckdb = CONTAINS("2", "1")},
    {"&&", "anyarray,anyarray", "bool", .duckdb = "list_has_any($k1, $k2)"},
    {"||", "anyarray,anyarray", "anyarray", .postgres = "array_cat($1, $2)"},
    {"||", "anyarray,anyelement", "anyarray", .duckdb = "list_concat($1, [$2])"},
    {"||", "anyelement,anyarray", "anyarray", .duckdb = "list_concat([$1], $2)"},
    {"array_cat", "anyarray,anyarray", "anyarray",
     .duckdb = "CASE WHEN $1 IS NULL THEN $2 ELSE list_concat($1, $2) END"},
    {"array_append", "anyarray,anyelement", "anyarray", .duckdb = "list_concat($1, [$2])"},
    {"array_prepend", "anyelement,anyarray", "anyarray", .duckdb = "list_concat([$1], $2)"},
    {"array_remove", "anyarray,anyelement", "anyarray",
     .duckdb = "list_where($1, list_transform($k1, lambda item: item IS DISTINCT FROM $k2))"},
    {"array_replace", "anyarray,anyelement,anyelement", "anyarray",
     .duckdb = "list_transform($1, lambda item, place: CASE WHEN ($k1)[place] IS DISTINCT FROM $k2 "
               "THEN item ELSE $3 END)"},
    {"array_positions", "anyarray,anyelement", "int4[]",
     .duckdb = "list_where(range(1, len($1) + 1), list_transform($k1, lambda item: item IS NOT "
               "DISTINCT FROM $k2))"},
    {"array_to_string", "anyarray,text", "text", .duckdb = "wb_join($1, $2, NULL)"},
    {"array_to_string", "anyarray,text,text", "text", .duckdb = "wb_join($1, $2, $3)"},
    {"unnest", "anyarray", "anyelement", .duckdb = "$1", SET},
    SERIES_ROWS("int4"),
    SERIES_ROWS("int8"),
    {"generate_series", "numeric,numeric", "numeric", .duckdb = "wb_numeric_series($1, $2, '1')",
     SET},
    {"generate_series", "numeric,numeric,numeric", "numeric",
     .duckdb = "wb_numeric_series($1, $2, $3)", SET},
    {"generate_series", "timestamptz,timestamptz,interval", "timestamptz",
     .duckdb = "wb_time_series($1, $2, $3)", SET},
    {"generate_series", "timestamp,timestamp,interval", "timestamp",
     .duckdb = "wb_time_series($1, $2, $3)", SET},
};

const BuiltinTable array_builtins = BUILTIN_TABLE(rows);
