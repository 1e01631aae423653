#include "query/tables/duck_text.h"

#include "base/text.h"

#define WILDCARDS "*?["

void duck_append_type(Buffer *out, Type type)
{
    static const char *const names[] = {
        [TYPE_BOOLEAN] = "BOOLEAN",     [TYPE_INT] = "INTEGER",
        [TYPE_LONG] = "BIGINT",         [TYPE_FLOAT] = "FLOAT",
        [TYPE_DOUBLE] = "DOUBLE",       [TYPE_DECIMAL] = "DECIMAL",
        [TYPE_DATE] = "DATE",           [TYPE_TIME] = "TIME",
        [TYPE_TIMESTAMP] = "TIMESTAMP", [TYPE_TIMESTAMPTZ] = "TIMESTAMPTZ",
        [TYPE_UUID] = "UUID",           [TYPE_STRING] = "VARCHAR",
        [TYPE_BINARY] = "BLOB",
    };

    buffer_append_text(out, names[type.kind]);
    if (type.kind == TYPE_DECIMAL)
        buffer_printf(out, "(%u,%u)", type.precision, type.scale);
    if (type.is_list)
        buffer_append_text(out, "[]");
}

static void append_quoted(Buffer *out, const char *text, char quote, const char *bracketed)
{
    buffer_append_byte(out, (uint8_t)quote);
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == quote)
            buffer_printf(out, "%c%c", quote, quote);
        else if (*bracketed != '\0' && strchr(bracketed, *at) != NULL)
            buffer_printf(out, "[%c]", *at);
        else
            buffer_append_byte(out, (uint8_t)*at);
    }
    buffer_append_byte(out, (uint8_t)quote);
}

void duck_append_literal(Buffer *out, const char *text)
{
    append_quoted(out, text, '\'', "");
}

void duck_append_name(Buffer *out, const char *name)
{
    append_quoted(out, name, '"', "");
}

bool duck_append_path(Buffer *out, const char *path, Error *err)
{
    bool is_pattern = strpbrk(path, WILDCARDS) != NULL;

    /* It cuts a pattern at backslashes too. */
    if ((is_pattern && strchr(path, '\\') != NULL) || !text_is_utf8(slice_of_text(path))) {
        error_set(err, ERROR_DECISION, "DuckDB cannot open a file named %s", path);
        return error_hint(err, "use a path in UTF-8 that has no backslash, or none of " WILDCARDS);
    }
    append_quoted(out, path, '\'', is_pattern ? WILDCARDS : "");
    return true;
}
