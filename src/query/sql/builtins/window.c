/* Window functions. */
#include "query/failure.h"
#include "query/sql/builtins/tables.h"

#define WINDOW .kind = BUILTIN_WINDOW

#define POSITIVE(argument, state, name)                                             \
    "CASE WHEN " argument " <= 0 THEN CAST(wb_fail('" state "', 'argument of " name \
    " must be greater than zero') AS INTEGER) ELSE " argument " END"

/* DuckDB would take a NULL for some distance. */
#define NEIGHBOUR_ROWS(name)                                                             \
    {name, "anyelement", "anyelement", .duckdb = name "$($1$)", WINDOW},                 \
        {name, "anyelement,int4", "anyelement",                                          \
         .duckdb = "CASE WHEN $2 IS NOT NULL THEN " name "$($1, $2$) END", WINDOW},      \
    {                                                                                    \
        name, "anyelement,int4,anyelement", "anyelement",                                \
            .duckdb = "CASE WHEN $2 IS NOT NULL THEN " name "$($1, $2, $3$) END", WINDOW \
    }

static const Builtin rows[] = {
    {"row_number", "", "int8", .duckdb = "row_number$($)", WINDOW},
    {"rank", "", "int8", .duckdb = "rank$($)", WINDOW},
    {"dense_rank", "", "int8", .duckdb = "dense_rank$($)", WINDOW},
    {"percent_rank", "", "float8", .duckdb = "percent_rank$($)", WINDOW},
    {"cume_dist", "", "float8", .duckdb = "cume_dist$($)", WINDOW},
    {"ntile", "int4", "int4",
     .duckdb = "ntile$(" POSITIVE("$1", SQLSTATE_INVALID_NTILE, "ntile") "$)", WINDOW},
    NEIGHBOUR_ROWS("lag"),
    NEIGHBOUR_ROWS("lead"),
    {"first_value", "anyelement", "anyelement", .duckdb = "first_value$($1$)", WINDOW},
    {"last_value", "anyelement", "anyelement", .duckdb = "last_value$($1$)", WINDOW},
    {"nth_value", "anyelement,int4", "anyelement",
     .duckdb = "nth_value$($1, " POSITIVE("$2", SQLSTATE_INVALID_NTH, "nth_value") "$)", WINDOW},
};

const BuiltinTable window_builtins = BUILTIN_TABLE(rows);
