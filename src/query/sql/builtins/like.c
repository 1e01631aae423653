/* LIKE and ILIKE. */
#include "query/sql/builtins/tables.h"
#include "query/sql/call.h"

/* DuckDB has no escape unless it is told of one, and is quicker without. */
static bool like(Call *call)
{
    const char *pattern = call->arguments[1].literal;
    bool has_escapes = pattern == NULL || strchr(pattern, '\\') != NULL;

    return call_return(
        call, call->result_type,
        sql_format(call->translator, "$1 %s%sLIKE $2%s", call->name[0] == '!' ? "NOT " : "",
                   strchr(call->name, '*') ? "I" : "", has_escapes ? " ESCAPE '\\'" : ""));
}

/* ESCAPE: writes the pattern anew with backslashes. */
static bool change_escape(Call *call)
{
    Translator *t = call->translator;
    const char *escape = call->arguments[1].literal;

    if (call->arguments[0].is_null || call->arguments[1].is_null)
        return call_return(call, call->result_type, "NULL");
    if (escape == NULL) {
        translator_refuse(t, "an ESCAPE that is not a constant");
        return false;
    }
    size_t characters = 0;

    for (const char *at = escape; *at != '\0'; at++)
        characters += (*at & 0xC0) != 0x80;
    if (characters > 1) {
        translator_fail_with(t, SQLSTATE_INVALID_ESCAPE, "it must be empty or one character",
                             "invalid escape string");
        return false;
    }
    if (strcmp(escape, "\\") == 0) {
        call->result = call->arguments[0];
        return true;
    }
    /* After doubling, an escaped backslash is the escape and two backslashes. */
    if (characters == 0)
        return call_return(call, call->result_type, "replace($1, '\\', '\\\\')");
    return call_return(call, call->result_type,
                       "regexp_replace(replace($1, '\\', '\\\\'), regexp_escape($2) || "
                       "'\\\\?(.|$$)', '\\\\\\1', 'gs')");
}

/* A char(n) keeps its padding here. */
#define LIKE_ROWS(symbol)                              \
    {symbol, "text,text", "bool", .rewrite = like},    \
    {                                                  \
        symbol, "bpchar,text", "bool", .rewrite = like \
    }

static const Builtin rows[] = {
    LIKE_ROWS("~~"),
    LIKE_ROWS("!~~"),
    LIKE_ROWS("~~*"),
    LIKE_ROWS("!~~*"),
    {"like_escape", "text,text", "text", .rewrite = change_escape},
};

const BuiltinTable like_builtins = BUILTIN_TABLE(rows);
