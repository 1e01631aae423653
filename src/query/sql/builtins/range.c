/* Functions on the built-in ranges, whose bounds hold no comma or bracket. */
#include "query/sql/builtins/tables.h"

#define BOUND(part, element) \
    "nullif(btrim(split_part(nullif($1::text, 'empty'), ',', " part "), '[]()\"'), '')::" element

/* It is NULL only if an argument is. */
#define HOLDS                                                                    \
    "case when $2 is not null then not isempty($1) and "                         \
    "(lower_inf($1) or lower($1) < $2 or lower_inc($1) and lower($1) = $2) and " \
    "(upper_inf($1) or upper($1) > $2 or upper_inc($1) and upper($1) = $2) end"

#define RANGE_ROWS(type, element)                                       \
    {"lower", type, element, .postgres = BOUND("1", element)},          \
        {"upper", type, element, .postgres = BOUND("2", element)},      \
        {"isempty", type, "bool", .duckdb = "$1 = 'empty'"},            \
        {"lower_inc", type, "bool", .duckdb = "starts_with($1, '[')"},  \
        {"upper_inc", type, "bool", .duckdb = "ends_with($1, ']')"},    \
        {"lower_inf", type, "bool", .duckdb = "starts_with($1, '(,')"}, \
        {"upper_inf", type, "bool", .duckdb = "ends_with($1, ',)')"},   \
        {"@>", type "," element, "bool", .postgres = HOLDS},            \
    {                                                                   \
        "<@", element "," type, "bool", .postgres = "$2 @> $1"          \
    }

static const Builtin rows[] = {
    RANGE_ROWS("int4range", "int4"),    RANGE_ROWS("int8range", "int8"),
    RANGE_ROWS("numrange", "numeric"),  RANGE_ROWS("daterange", "date"),
    RANGE_ROWS("tsrange", "timestamp"), RANGE_ROWS("tstzrange", "timestamptz"),
};

const BuiltinTable range_builtins = BUILTIN_TABLE(rows);
