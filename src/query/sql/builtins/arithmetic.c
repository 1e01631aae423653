/* + - * / % on numbers, and rounding. A numeric stays a DECIMAL while its digits are sure to fit.
 */
#include "base/text.h"
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"
#include "query/sql/expr/cast.h"
#include "query/sql/expr/forms.h"

enum {
    /* DuckDB keeps a result in 64 bits if its operands are, and fails should it not fit. */
    SMALL_DIGITS_MAX = 18,
    /* A product that could have more than 38 digits stays a DECIMAL up to this scale, which leaves
     * 26 before the point. Past those it fails. */
    CROWDED_SCALE_MAX = 12,
};

static unsigned whole_digits(SqlType type)
{
    return (unsigned)(type.precision - type.scale);
}

static bool are_fixed(const Call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (type_has_form(call->arguments[i].type, FORM_NUMERIC) &&
            !type_is_fixed(call->arguments[i].type))
            return false;
    return true;
}

static bool return_exact(Call *call, const char *pattern)
{
    for (size_t i = 0; i < call->count; i++)
        if (type_has_form(call->arguments[i].type, FORM_NUMERIC))
            call->arguments[i] = cast_hold(call->translator, call->arguments[i], call->result_type);
    return call_return(call, call->result_type, pattern);
}

/* Where an operand knows its own scale, the result does too. */
static bool return_fixed(Call *call, SqlType type, const char *pattern, const char *exact_pattern)
{
    bool knows_scale = call->arguments[0].exact_text || call->arguments[call->count - 1].exact_text;

    call_return(call, type, pattern);
    Expr fixed = call->result;

    if (knows_scale && return_exact(call, exact_pattern))
        fixed.exact_text = call->result.sql;
    call->result = fixed;
    return true;
}

static void make_room(Call *call, unsigned precision)
{
    Expr *first = &call->arguments[0];
    const char *exact_text = first->exact_text;

    if (precision > SMALL_DIGITS_MAX && first->type.precision <= SMALL_DIGITS_MAX &&
        call->arguments[1].type.precision <= SMALL_DIGITS_MAX)
        *first = cast_hold(call->translator, *first,
                           type_fixed(SMALL_DIGITS_MAX + 1, first->type.scale));
    first->exact_text = exact_text;
}

static bool add(Call *call)
{
    bool adds = call->name[0] == '+';
    const char *exact = adds ? "wb_numeric_add($1, $2)" : "wb_numeric_subtract($1, $2)";
    SqlType a = call->arguments[0].type;
    SqlType b = call->arguments[1].type;
    unsigned scale = MAX_OF(a.scale, b.scale);
    unsigned precision = MAX_OF(whole_digits(a), whole_digits(b)) + scale;

    if (!are_fixed(call) || precision > DECIMAL_PRECISION_MAX)
        return return_exact(call, exact);
    precision = MIN_OF(precision + 1, DECIMAL_PRECISION_MAX);
    make_room(call, precision);
    return return_fixed(call, type_fixed(precision, scale), adds ? "$1 + $2" : "$1 - $2", exact);
}

static bool multiply(Call *call)
{
    const char *exact = "wb_numeric_multiply($1, $2)";
    const SqlType *a = &call->arguments[0].type;
    const SqlType *b = &call->arguments[1].type;
    unsigned scale = (unsigned)a->scale + b->scale;

    if (!are_fixed(call) || (a->precision + b->precision > DECIMAL_PRECISION_MAX &&
                             (scale > CROWDED_SCALE_MAX ||
                              MAX_OF(a->precision, b->precision) == DECIMAL_PRECISION_MAX)))
        return return_exact(call, exact);
    make_room(call, (unsigned)a->precision + b->precision);
    return return_fixed(
        call,
        type_fixed(MIN_OF((unsigned)a->precision + b->precision, DECIMAL_PRECISION_MAX), scale),
        "$1 * $2", exact);
}

static bool keep_type(Call *call, const char *pattern, const char *exact_pattern)
{
    SqlType type = call->arguments[0].type;

    return are_fixed(call)
               ? return_fixed(call, type_fixed(type.precision, type.scale), pattern, exact_pattern)
               : return_exact(call, exact_pattern);
}

static bool negate(Call *call)
{
    return keep_type(call, "- $1", "wb_numeric_negate($1)");
}

static bool leave(Call *call)
{
    return keep_type(call, "$1", "$1");
}

static bool absolute(Call *call)
{
    return keep_type(call, "abs($1)", "ltrim($1, '-')");
}

static bool round_numeric(Call *call)
{
    Translator *t = call->translator;
    SqlType type = call->arguments[0].type;
    const char *digits = call->count == 2 ? call->arguments[1].literal : "0";
    int64_t scale;

    if (!are_fixed(call) || digits == NULL || !text_to_int64(digits, &scale) || scale < 0 ||
        scale >= DECIMAL_PRECISION_MAX - (int64_t)whole_digits(type))
        return return_exact(call, sql_format(t, "wb_numeric_%s($1, %s)", call->name,
                                             call->count == 2 ? "$2" : "0"));
    return call_return(call, type_fixed(whole_digits(type) + 1 + (unsigned)scale, (unsigned)scale),
                       sql_format(t, "%s($1, %d)", call->name, (int)scale));
}

/* DuckDB's own operator is quicker, and differs only for a divisor of 0 or -1. */
static bool divide_integers(Call *call)
{
    const char *divisor = call->arguments[1].literal;
    bool divides = call->name[0] == '/';
    int64_t number;

    if (divisor != NULL && text_to_int64(divisor, &number) && number > 0)
        return call_return(call, call->result_type, divides ? "$1 // $2" : "$1 % $2");
    return call_return(call, call->result_type,
                       divides ? "wb_divide($1, $2)" : "wb_modulo($1, $2)");
}

#define PLAIN_ROWS(type)                                                                    \
    {"+", type "," type, type, .duckdb = "$1 + $2"},                                        \
        {"-", type "," type, type, .duckdb = "$1 - $2"},                                    \
        {"*", type "," type, type, .duckdb = "$1 * $2"}, {"+", type, type, .duckdb = "$1"}, \
        {"-", type, type, .duckdb = "- $1"}, {"@", type, type, .duckdb = "abs($1)"},        \
    {                                                                                       \
        "abs", type, type, .duckdb = "abs($1)"                                              \
    }

#define INTEGER_ROWS(type)                                                    \
    PLAIN_ROWS(type), {"/", type "," type, type, .rewrite = divide_integers}, \
    {                                                                         \
        "%", type "," type, type, .rewrite = divide_integers                  \
    }

/* A real with any other number is worked out in double precision. */
#define MIXED_FLOAT_ROWS(symbol)                                                  \
    {symbol, "float4,float8", "float8", .postgres = "$1::float8 " symbol " $2"},  \
    {                                                                             \
        symbol, "float8,float4", "float8", .postgres = "$1 " symbol " $2::float8" \
    }

static const Builtin rows[] = {
    INTEGER_ROWS("int4"),
    INTEGER_ROWS("int8"),
    INTEGER_ROWS("int2"),
    PLAIN_ROWS("float8"),
    PLAIN_ROWS("float4"),
    {"/", "float8,float8", "float8", .duckdb = "wb_divide($1, $2)"},
    {"/", "float4,float4", "float4", .duckdb = "wb_divide($1, $2)"},
    MIXED_FLOAT_ROWS("+"),
    MIXED_FLOAT_ROWS("-"),
    MIXED_FLOAT_ROWS("*"),
    MIXED_FLOAT_ROWS("/"),
    {"+", "numeric,numeric", "numeric", .rewrite = add},
    {"-", "numeric,numeric", "numeric", .rewrite = add},
    {"*", "numeric,numeric", "numeric", .rewrite = multiply},
    {"/", "numeric,numeric", "numeric", .duckdb = "wb_numeric_divide($1, $2)"},
    {"%", "numeric,numeric", "numeric", .duckdb = "wb_numeric_modulo($1, $2)"},
    {"+", "numeric", "numeric", .rewrite = leave},
    {"-", "numeric", "numeric", .rewrite = negate},
    {"@", "numeric", "numeric", .rewrite = absolute},
    {"abs", "numeric", "numeric", .rewrite = absolute},
    {"round", "numeric", "numeric", .rewrite = round_numeric},
    {"round", "numeric,int4", "numeric", .rewrite = round_numeric},
    {"trunc", "numeric", "numeric", .rewrite = round_numeric},
    {"trunc", "numeric,int4", "numeric", .rewrite = round_numeric},
    {"round", "float8", "float8",
     .duckdb = "CASE WHEN abs($1 - trunc($1)) = 0.5 THEN 2 * round($1 / 2) ELSE round($1) END"},
    {"trunc", "float8", "float8", .duckdb = "trunc($1)"},
};

const BuiltinTable arithmetic_builtins = BUILTIN_TABLE(rows);
