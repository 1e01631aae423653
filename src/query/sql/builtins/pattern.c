/* Regular expressions, and SIMILAR TO. */
#include "query/sql/builtins/tables.h"

/* A char(n) keeps its padding here. */
#define MATCH_ROWS(symbol, test)                        \
    {symbol, "text,text", "bool", .duckdb = (test)},    \
    {                                                   \
        symbol, "bpchar,text", "bool", .duckdb = (test) \
    }

/* Without flags, and with them. */
#define FLAG_ROWS(name, result, function, kind_)                                           \
    {name, "text,text", result, .duckdb = function "($1, $2, '')", .kind = (kind_)},       \
    {                                                                                      \
        name, "text,text,text", result, .duckdb = function "($1, $2, $3)", .kind = (kind_) \
    }

static const Builtin rows[] = {
    MATCH_ROWS("~", "wb_regex_like($1, $2, '')"),
    MATCH_ROWS("~*", "wb_regex_like($1, $2, 'i')"),
    MATCH_ROWS("!~", "NOT wb_regex_like($1, $2, '')"),
    MATCH_ROWS("!~*", "NOT wb_regex_like($1, $2, 'i')"),
    FLAG_ROWS("regexp_like", "bool", "wb_regex_like", BUILTIN_SCALAR),
    FLAG_ROWS("regexp_match", "text[]", "wb_regex_match", BUILTIN_SCALAR),
    FLAG_ROWS("regexp_matches", "text[]", "wb_regex_matches", BUILTIN_SET),
    FLAG_ROWS("regexp_split_to_array", "text[]", "wb_regex_split", BUILTIN_SCALAR),
    FLAG_ROWS("regexp_split_to_table", "text", "wb_regex_split", BUILTIN_SET),
    {"regexp_replace", "text,text,text", "text", .duckdb = "wb_regex_replace($1, $2, '', $3, 1)"},
    {"regexp_replace", "text,text,text,text", "text",
     .duckdb = "wb_regex_replace($1, $2, $4, $3, 1)"},
    {"regexp_replace", "text,text,text,int4", "text",
     .duckdb = "wb_regex_replace($1, $2, '', $3, $4)"},
    {"regexp_replace", "text,text,text,int4,int4", "text",
     .duckdb = "wb_regex_replace($1, $2, '', $3, $4, $5)"},
    {"regexp_replace", "text,text,text,int4,int4,text", "text",
     .duckdb = "wb_regex_replace($1, $2, $6, $3, $4, $5)"},
    {"regexp_count", "text,text", "int4", .duckdb = "wb_regex_count($1, $2, '', 1)"},
    {"regexp_count", "text,text,int4", "int4", .duckdb = "wb_regex_count($1, $2, '', $3)"},
    {"regexp_count", "text,text,int4,text", "int4", .duckdb = "wb_regex_count($1, $2, $4, $3)"},
    {"regexp_substr", "text,text", "text", .duckdb = "wb_regex_substring($1, $2, '', 1, 1, 0)"},
    {"regexp_substr", "text,text,int4", "text",
     .duckdb = "wb_regex_substring($1, $2, '', $3, 1, 0)"},
    {"regexp_substr", "text,text,int4,int4", "text",
     .duckdb = "wb_regex_substring($1, $2, '', $3, $4, 0)"},
    {"regexp_substr", "text,text,int4,int4,text", "text",
     .duckdb = "wb_regex_substring($1, $2, $5, $3, $4, 0)"},
    {"regexp_substr", "text,text,int4,int4,text,int4", "text",
     .duckdb = "wb_regex_substring($1, $2, $5, $3, $4, $6)"},
    {"regexp_instr", "text,text", "int4", .duckdb = "wb_regex_position($1, $2, '', 1, 1, 0, 0)"},
    {"regexp_instr", "text,text,int4", "int4",
     .duckdb = "wb_regex_position($1, $2, '', $3, 1, 0, 0)"},
    {"regexp_instr", "text,text,int4,int4", "int4",
     .duckdb = "wb_regex_position($1, $2, '', $3, $4, 0, 0)"},
    {"regexp_instr", "text,text,int4,int4,int4", "int4",
     .duckdb = "wb_regex_position($1, $2, '', $3, $4, 0, $5)"},
    {"regexp_instr", "text,text,int4,int4,int4,text", "int4",
     .duckdb = "wb_regex_position($1, $2, $6, $3, $4, 0, $5)"},
    {"regexp_instr", "text,text,int4,int4,int4,text,int4", "int4",
     .duckdb = "wb_regex_position($1, $2, $6, $3, $4, $7, $5)"},
    {"substring", "text,text", "text", .duckdb = "wb_regex_substring($1, $2, '', 1, 1, 1)"},
    {"similar_to_escape", "text", "text", .duckdb = "wb_regex_of_similar($1, '\\')"},
    {"similar_to_escape", "text,text", "text", .duckdb = "wb_regex_of_similar($1, $2)"},
};

const BuiltinTable pattern_builtins = BUILTIN_TABLE(rows);
