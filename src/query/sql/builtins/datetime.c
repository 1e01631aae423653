/* Functions and operators on dates, times and intervals. */
#include "query/functions/time_unit.h"
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/forms.h"

enum {
    WHOLE_FIELD_DIGITS = 15, /* the seconds from 1970 to the last date */
    SCALED_FIELD_DIGITS = 19,
};

/* A field that is named by a constant has a known scale, so it can be a DECIMAL. That is quicker
 * to work with, but cannot be infinite. */
static bool extract(Call *call)
{
    const char *name = call->arguments[0].literal;
    int scale = name == NULL ? -1
                             : time_unit_scale(time_unit_named(slice_of_text(name)),
                                               sql_type_is(call->arguments[1].type, OID_DATE));

    if (scale < 0 || call->arguments[1].is_constant)
        return call_return(call, call->result_type, "wb_extract($1, $2)");
    if (scale == 0)
        return call_return(call, type_fixed(WHOLE_FIELD_DIGITS, 0), "wb_extract_units($1, $2)");
    return call_return(call, type_fixed(SCALED_FIELD_DIGITS, (unsigned)scale),
                       sql_format(call->translator, "wb_extract_units($1, $2) * 0.%0*d", scale, 1));
}

/* A period's ends may come in either order. If only one is known, it is the start. */
#define START_1 "least($1, $2)"
#define START_2 "least($3, $4)"
#define END_1 "(CASE WHEN $1 < $2 THEN $2 WHEN $1 >= $2 THEN $1 END)"
#define END_2 "(CASE WHEN $3 < $4 THEN $4 WHEN $3 >= $4 THEN $3 END)"

static const char overlaps[] =
    "CASE WHEN " START_1 " > " START_2 " THEN " START_1 " < " END_2 " OR " END_1 " < " END_2
    " WHEN " START_1 " < " START_2 " THEN " START_2 " < " END_1 " OR " END_2 " < " END_1
    " WHEN (" END_1 " = " END_2 ") IS NOT NULL THEN true END";

/* An offset is east of Greenwich here, as in a value, and not west, as in AT TIME ZONE. */
static const char make_in_zone[] =
    "(make_timestamp($1, $2, $3, $4, $5, $6) || ' ' || $7)::timestamptz";

static const char *const interval_parts[] = {"years", "months", "weeks", "days",
                                             "hours", "mins",   "secs",  NULL};

#define CLOCK_ROWS(type)                                                                        \
    {"+", type ",interval", type, .duckdb = "wb_add_interval($1, $2)"},                         \
        {"+", "interval," type, type, .duckdb = "wb_add_interval($2, $1)"},                     \
        {"-", type ",interval", type, .duckdb = "wb_add_interval($1, wb_interval_negate($2))"}, \
        {"-", type "," type, "interval", .duckdb = "wb_time_between($1, $2)"},                  \
        {"extract", "text," type, "numeric", .rewrite = extract},                               \
        {"date_part", "text," type, "float8", .duckdb = "wb_date_part($1, $2)"},                \
        {"overlaps", type "," type "," type "," type, "bool", .duckdb = overlaps},              \
        {"overlaps", type ",interval," type "," type, "bool",                                   \
         .postgres = "($1, $1 + $2) overlaps ($3, $4)"},                                        \
        {"overlaps", type "," type "," type ",interval", "bool",                                \
         .postgres = "($1, $2) overlaps ($3, $3 + $4)"},                                        \
    {                                                                                           \
        "overlaps", type ",interval," type ",interval", "bool",                                 \
            .postgres = "($1, $1 + $2) overlaps ($3, $3 + $4)"                                  \
    }

#define TIMESTAMP_ROWS(type, other)                                                          \
    CLOCK_ROWS(type), {"date_trunc", "text," type, type, .duckdb = "wb_date_trunc($1, $2)"}, \
        {"date_bin", "interval," type "," type, type, .duckdb = "wb_date_bin($1, $2, $3)"},  \
        {"age", type "," type, "interval", .duckdb = "wb_age($1, $2)"},                      \
        {"age", type, "interval", .postgres = "age(current_date::" type ", $1)"},            \
        {"timezone", "text," type, other, .duckdb = "wb_at_zone($1, $2)"},                   \
        {"timezone", "interval," type, other, .duckdb = "wb_at_zone($1, $2)"},               \
        {"isfinite", type, "bool", .duckdb = "isfinite($1)"},                                \
    {                                                                                        \
        "to_char", type ",text", "text", .duckdb = "wb_time_to_char($1, $2)"                 \
    }

#define MIDNIGHT(date) "wb_date_with_time(" date ", TIME '00:00')"
#define FIELDS "int4,int4,int4,int4,int4,float8"
#define MAKE_TIMESTAMP "wb_make_timestamp($1, $2, $3, $4, $5, $6)"

static const Builtin rows[] = {
    TIMESTAMP_ROWS("timestamptz", "timestamp"),
    TIMESTAMP_ROWS("timestamp", "timestamptz"),
    CLOCK_ROWS("time"),
    {"+", "date,int4", "date", .duckdb = "wb_add_days($1, $2)"},
    {"+", "int4,date", "date", .duckdb = "wb_add_days($2, $1)"},
    {"-", "date,int4", "date", .duckdb = "wb_add_days($1, -CAST($2 AS BIGINT))"},
    {"-", "date,date", "int4", .duckdb = "wb_days_between($1, $2)"},
    {"+", "date,interval", "timestamp", .duckdb = "wb_add_interval(" MIDNIGHT("$1") ", $2)"},
    {"+", "interval,date", "timestamp", .postgres = "$2 + $1"},
    {"-", "date,interval", "timestamp", .postgres = "$1 + -$2"},
    {"+", "date,time", "timestamp", .duckdb = "wb_date_with_time($1, $2)"},
    {"+", "time,date", "timestamp", .duckdb = "wb_date_with_time($2, $1)"},
    {"extract", "text,date", "numeric", .rewrite = extract},
    {"date_part", "text,date", "float8", .duckdb = "wb_date_part($1, " MIDNIGHT("$2") ")"},
    {"isfinite", "date", "bool", .duckdb = "isfinite($1)"},
    {"date_trunc", "text,timestamptz,text", "timestamptz", .duckdb = "wb_date_trunc($1, $2, $3)"},

    {"+", "interval,interval", "interval", .duckdb = "wb_add_interval($1, $2)"},
    {"-", "interval,interval", "interval", .duckdb = "wb_time_between($1, $2)"},
    {"-", "interval", "interval", .duckdb = "wb_interval_negate($1)"},
    {"*", "interval,float8", "interval", .duckdb = "wb_interval_multiply($1, $2)"},
    {"*", "float8,interval", "interval", .duckdb = "wb_interval_multiply($2, $1)"},
    {"/", "interval,float8", "interval", .duckdb = "wb_interval_divide($1, $2)"},
    {"extract", "text,interval", "numeric", .rewrite = extract},
    {"date_part", "text,interval", "float8", .duckdb = "wb_date_part($1, $2)"},
    {"date_trunc", "text,interval", "interval", .duckdb = "wb_date_trunc($1, $2)"},
    {"isfinite", "interval", "bool", .duckdb = "$1 = $1"},
    {"justify_hours", "interval", "interval", .duckdb = "wb_justify($1, true, false)"},
    {"justify_days", "interval", "interval", .duckdb = "wb_justify($1, false, true)"},
    {"justify_interval", "interval", "interval", .duckdb = "wb_justify($1, true, true)"},
    {"to_char", "interval,text", "text", .duckdb = "wb_time_to_char($1, $2)"},

    {"make_date", "int4,int4,int4", "date", .duckdb = "wb_make_date($1, $2, $3)"},
    {"make_time", "int4,int4,float8", "time", .duckdb = "wb_make_time($1, $2, $3)"},
    {"make_timestamp", FIELDS, "timestamp", .duckdb = MAKE_TIMESTAMP},
    {"make_timestamptz", FIELDS, "timestamptz", .duckdb = "wb_instant(" MAKE_TIMESTAMP ")"},
    {"make_timestamptz", FIELDS ",text", "timestamptz", .postgres = make_in_zone},
    {"make_interval", "int4," FIELDS, "interval",
     .duckdb = "wb_make_interval($1, $2, $3, $4, $5, $6, $7)", .parameters = interval_parts},
    {"to_timestamp", "float8", "timestamptz", .duckdb = "wb_timestamp_of_seconds($1)"},
    {"to_timestamp", "text,text", "timestamptz", .duckdb = "wb_to_timestamp($1, $2)"},
    {"to_date", "text,text", "date", .duckdb = "wb_to_date($1, $2)"},
};

const BuiltinTable datetime_builtins = BUILTIN_TABLE(rows);
