/* Functions on text and on bytea. */
#include "query/sql/builtins/tables.h"

#define SUBSTRING_ROWS(name)                                                    \
    {name, "text,int4", "text", .duckdb = "wb_substring($1, $2)"},              \
        {name, "text,int4,int4", "text", .duckdb = "wb_substring($1, $2, $3)"}, \
        {name, "bytea,int4", "bytea", .duckdb = "wb_subbytes($1, $2)"},         \
    {                                                                           \
        name, "bytea,int4,int4", "bytea", .duckdb = "wb_subbytes($1, $2, $3)"   \
    }

/* Left to itself, DuckDB would trim every kind of space. */
#define TRIM_ROWS(name, function)                                \
    {name, "text", "text", .duckdb = function "($1, ' ')"},      \
    {                                                            \
        name, "text,text", "text", .duckdb = function "($1, $2)" \
    }

#define PAD_ROWS(name)                                                      \
    {name, "text,int4", "text", .duckdb = "wb_" name "($1, $2, ' ')"},      \
    {                                                                       \
        name, "text,int4,text", "text", .duckdb = "wb_" name "($1, $2, $3)" \
    }

static const Builtin rows[] = {
    {"||", "text,text", "text", .duckdb = "$1 || $2"},
    {"||", "text,anynonarray", "text", .postgres = "$1 || $2::text"},
    {"||", "anynonarray,text", "text", .postgres = "$1::text || $2"},
    {"||", "bytea,bytea", "bytea", .duckdb = "$1 || $2"},
    {"concat", "any...", "text", .duckdb = "concat($t*)"},
    {"concat_ws", "text,any...", "text", .duckdb = "concat_ws($1, $t*)"},
    {"format", "text", "text", .duckdb = "wb_format($1, [])"},
    {"format", "text,any...", "text", .duckdb = "wb_format($1, [$t*])"},
    {"length", "text", "int4", .duckdb = "length($1)"},
    {"length", "bytea", "int4", .duckdb = "octet_length($1)"},
    {"char_length", "text", "int4", .duckdb = "length($1)"},
    {"character_length", "text", "int4", .duckdb = "length($1)"},
    {"octet_length", "text", "int4", .duckdb = "strlen($1)"},
    {"octet_length", "bpchar", "int4", .duckdb = "strlen($1)"},
    {"octet_length", "bytea", "int4", .duckdb = "octet_length($1)"},
    {"bit_length", "text", "int4", .duckdb = "strlen($1) * 8"},
    {"bit_length", "bytea", "int4", .duckdb = "octet_length($1) * 8"},
    {"lower", "text", "text", .duckdb = "lower($1)"},
    {"upper", "text", "text", .duckdb = "wb_upper($1)"},
    {"initcap", "text", "text", .duckdb = "wb_initcap($1)"},
    SUBSTRING_ROWS("substring"),
    SUBSTRING_ROWS("substr"),
    TRIM_ROWS("btrim", "trim"),
    TRIM_ROWS("ltrim", "ltrim"),
    TRIM_ROWS("rtrim", "rtrim"),
    PAD_ROWS("lpad"),
    PAD_ROWS("rpad"),
    {"left", "text,int4", "text", .duckdb = "left($1, $2)"},
    {"right", "text,int4", "text", .duckdb = "right($1, $2)"},
    {"overlay", "text,text,int4", "text", .duckdb = "wb_overlay($1, $2, $3, length($2))"},
    {"overlay", "text,text,int4,int4", "text", .duckdb = "wb_overlay($1, $2, $3, $4)"},
    {"position", "text,text", "int4", .duckdb = "instr($1, $2)"},
    {"position", "bytea,bytea", "int4", .duckdb = "wb_bytes_position($1, $2)"},
    {"strpos", "text,text", "int4", .duckdb = "instr($1, $2)"},
    {"starts_with", "text,text", "bool", .duckdb = "starts_with($1, $2)"},
    {"^@", "text,text", "bool", .duckdb = "starts_with($1, $2)"},
    {"replace", "text,text,text", "text", .duckdb = "replace($1, $2, $3)"},
    {"translate", "text,text,text", "text", .duckdb = "translate($1, $2, $3)"},
    {"repeat", "text,int4", "text", .duckdb = "wb_repeat($1, $2)"},
    {"reverse", "text", "text", .duckdb = "wb_reverse($1)"},
    {"ascii", "text", "int4", .duckdb = "ascii($1)"},
    {"chr", "int4", "text", .duckdb = "wb_chr($1)"},
    {"split_part", "text,text,int4", "text", .duckdb = "wb_split_part($1, $2, $3)"},
    {"string_to_array", "text,text", "text[]", .duckdb = "wb_split($1, $2, NULL)"},
    {"string_to_array", "text,text,text", "text[]", .duckdb = "wb_split($1, $2, $3)"},
    {"string_to_table", "text,text", "text", .duckdb = "wb_split($1, $2, NULL)",
     .kind = BUILTIN_SET},
    {"string_to_table", "text,text,text", "text", .duckdb = "wb_split($1, $2, $3)",
     .kind = BUILTIN_SET},
    {"quote_ident", "text", "text", .duckdb = "wb_quote_ident($1)"},
    {"quote_literal", "text", "text", .duckdb = "wb_quote_literal($1)"},
    {"quote_literal", "anyelement", "text", .postgres = "quote_literal($1::text)"},
    {"quote_nullable", "anyelement", "text",
     .postgres = "coalesce(quote_literal($1::text), 'NULL')"},
    {"md5", "text", "text", .duckdb = "md5($1)"},
    {"md5", "bytea", "text", .duckdb = "md5($1)"},
    {"sha224", "bytea", "bytea", .duckdb = "wb_sha224($1)"},
    {"sha256", "bytea", "bytea", .duckdb = "wb_sha256($1)"},
    {"sha384", "bytea", "bytea", .duckdb = "wb_sha384($1)"},
    {"sha512", "bytea", "bytea", .duckdb = "wb_sha512($1)"},
    {"encode", "bytea,text", "text", .duckdb = "wb_encode($1, $2)"},
    {"decode", "text,text", "bytea", .duckdb = "wb_decode($1, $2)"},
    {"convert_from", "bytea,name", "text", .duckdb = "wb_convert_from($1, $2)"},
    {"convert_to", "text,name", "bytea", .duckdb = "wb_convert_to($1, $2)"},
    {"get_byte", "bytea,int4", "int4", .duckdb = "wb_get_byte($1, $2)"},
    {"num_nonnulls", "any...", "int4", .duckdb = "list_count([$t*])"},
    {"num_nulls", "any...", "int4", .duckdb = "len([$t*]) - list_count([$t*])"},
};

const BuiltinTable text_builtins = BUILTIN_TABLE(rows);
