/* Functions and operators on inet, which a cidr converts to. */
#include "query/sql/builtins/tables.h"

#define NETWORK_ROW(symbol, test)                     \
    {                                                 \
        symbol, "inet,inet", "bool", .duckdb = (test) \
    }

static const Builtin rows[] = {
    {"host", "inet", "text", .duckdb = "wb_split_part($1, '/', 1)"},
    {"masklen", "inet", "int4", .duckdb = "wb_inet_mask($1)"},
    {"family", "inet", "int4", .duckdb = "4 + 2 * CAST(contains($1, ':') AS INTEGER)"},
    NETWORK_ROW("<<", "wb_inet_agree($1, $2) AND wb_inet_mask($1) > wb_inet_mask($2)"),
    NETWORK_ROW("<<=", "wb_inet_agree($1, $2) AND wb_inet_mask($1) >= wb_inet_mask($2)"),
    NETWORK_ROW(">>", "wb_inet_agree($1, $2) AND wb_inet_mask($1) < wb_inet_mask($2)"),
    NETWORK_ROW(">>=", "wb_inet_agree($1, $2) AND wb_inet_mask($1) <= wb_inet_mask($2)"),
    NETWORK_ROW("&&", "wb_inet_agree($1, $2)"),
};

const BuiltinTable network_builtins = BUILTIN_TABLE(rows);
