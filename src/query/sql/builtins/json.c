/* Functions and operators on json and jsonb. */
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/forms.h"

static bool row_to_json(Call *call)
{
    SqlType type = call->arguments[0].type;

    if (!type_has_form(type, FORM_RECORD))
        translator_fail(call->translator, SQLSTATE_UNDEFINED_FUNCTION,
                        "function row_to_json(%s) does not exist",
                        type_label(call->translator, type));
    return call_return(call, call->result_type, "$j1");
}

#define SET .kind = BUILTIN_SET
#define LISTED "CASE WHEN $2 IS NOT NULL THEN [$2] END"
#define PAIRS(values) \
    "CAST(list_zip(wb_json_keys($1), " values "($1)) AS STRUCT(f0 VARCHAR, f1 VARCHAR)[])"

/* `finish` gives JSON text the type's spelling. In jsonb a scalar is its own element 0. */
#define JSON_ROWS(type, finish, is_jsonb)                                                          \
    {"->", type ",text", type, .duckdb = "wb_json_member($1, $2)"},                                \
        {"->", type ",int4", type, .duckdb = "wb_json_element($1, $2, " is_jsonb ")"},             \
        {"->>", type ",text", "text", .duckdb = "wb_json_member_text($1, $2)"},                    \
        {"->>", type ",int4", "text", .duckdb = "wb_json_element_text($1, $2, " is_jsonb ")"},     \
        {"#>", type ",text[]", type, .duckdb = "wb_json_path($1, $2)"},                            \
        {"#>>", type ",text[]", "text", .duckdb = "wb_json_path_text($1, $2)"},                    \
        {type "_extract_path", type ",text...", type, .duckdb = "wb_json_path($1, [$*])"},         \
        {type "_extract_path_text", type ",text...", "text",                                       \
         .duckdb = "wb_json_path_text($1, [$*])"},                                                 \
        {type "_typeof", type, "text", .duckdb = "wb_json_kind($1)"},                              \
        {type "_array_length", type, "int4", .duckdb = "wb_json_length($1)"},                      \
        {type "_array_elements", type, type, .duckdb = "wb_json_elements($1)",                     \
         .column = "value",      SET},                                                             \
        {type "_array_elements_text", type, "text", .duckdb = "wb_json_elements_text($1)",         \
         .column = "value",           SET},                                                        \
        {type "_object_keys", type, "text", .duckdb = "wb_json_keys($1)", SET},                    \
        {type "_each", type, "(key text,value " type ")", .duckdb = PAIRS("wb_json_values"), SET}, \
        {type "_each_text", type, "(key text,value text)", .duckdb = PAIRS("wb_json_values_text"), \
         SET},                                                                                     \
        {type "_strip_nulls", type, type, .duckdb = finish "(wb_json_strip_nulls($1))"},           \
        {type "_build_array", "", type, .duckdb = "'[]'"},                                         \
        {type "_build_array", "any...", type, .duckdb = finish "(wb_json_array([$j*], ', '))"},    \
        {type "_build_object", "", type, .duckdb = "'{}'"},                                        \
        {type "_build_object", "any...", type, .duckdb = finish "(wb_json_object([$j*], ''))"},    \
    {                                                                                              \
        "to_" type, "any", type, .duckdb = finish "($j1)"                                          \
    }

static const Builtin rows[] = {
    JSON_ROWS("jsonb", "wb_in_jsonb", "true"),
    JSON_ROWS("json", "", "false"),
    {"array_to_json", "anyarray", "json", .duckdb = "$j1"},
    {"row_to_json", "any", "json", .rewrite = row_to_json},
    {"@>", "jsonb,jsonb", "bool", .duckdb = "wb_jsonb_contains($1, $2)"},
    {"<@", "jsonb,jsonb", "bool", .duckdb = "wb_jsonb_contains($2, $1)"},
    {"?", "jsonb,text", "bool", .duckdb = "wb_jsonb_has($1, " LISTED ", false)"},
    {"?|", "jsonb,text[]", "bool", .duckdb = "wb_jsonb_has($1, $2, false)"},
    {"?&", "jsonb,text[]", "bool", .duckdb = "wb_jsonb_has($1, $2, true)"},
    {"jsonb_exists", "jsonb,text", "bool", .postgres = "$1 ? $2"},
    {"jsonb_exists_any", "jsonb,text[]", "bool", .postgres = "$1 ?| $2"},
    {"jsonb_exists_all", "jsonb,text[]", "bool", .postgres = "$1 ?& $2"},
    {"||", "jsonb,jsonb", "jsonb", .duckdb = "wb_jsonb_concat($1, $2)"},
    {"-", "jsonb,text", "jsonb", .duckdb = "wb_jsonb_remove_names($1, " LISTED ")"},
    {"-", "jsonb,text[]", "jsonb", .duckdb = "wb_jsonb_remove_names($1, $2)"},
    {"-", "jsonb,int4", "jsonb", .duckdb = "wb_jsonb_remove_element($1, $2)"},
    {"#-", "jsonb,text[]", "jsonb", .duckdb = "wb_jsonb_remove_path($1, $2)"},
    {"jsonb_set", "jsonb,text[],jsonb", "jsonb", .duckdb = "wb_jsonb_set($1, $2, $3, true)"},
    {"jsonb_set", "jsonb,text[],jsonb,bool", "jsonb", .duckdb = "wb_jsonb_set($1, $2, $3, $4)"},
    {"jsonb_pretty", "jsonb", "text", .duckdb = "wb_jsonb_pretty($1)"},
};

const BuiltinTable json_builtins = BUILTIN_TABLE(rows);
