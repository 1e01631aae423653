#include "source/postgres/sql.h"

#include "base/buffer.h"

static char *quote(Arena *arena, const char *text, char mark)
{
    char *quoted = arena_alloc(arena, 2 * strlen(text) + 3, 1);
    char *next = quoted;

    *next++ = mark;
    for (; *text != '\0'; text++) {
        if (*text == mark)
            *next++ = mark;
        *next++ = *text;
    }
    *next = mark;
    return quoted;
}

char *sql_identifier(Arena *arena, const char *name)
{
    return quote(arena, name, '"');
}

/* Our sessions have standard_conforming_strings on. */
char *sql_literal(Arena *arena, const char *text)
{
    return quote(arena, text, '\'');
}

char *sql_bytes(Arena *arena, const char *bytes)
{
    Buffer digits = {0};

    for (; *bytes != '\0'; bytes++)
        buffer_printf(&digits, "%02x", (unsigned char)*bytes);
    char *expression = arena_printf(arena, "decode('%s', 'hex')", buffer_text(&digits));
    buffer_free(&digits);
    return expression;
}

char *sql_oids(Arena *arena, const uint32_t *oids, size_t count)
{
    Buffer list = {0};

    for (size_t i = 0; i < count; i++)
        buffer_printf(&list, "%s%u", i > 0 ? "," : "", oids[i]);
    char *expression = arena_printf(arena, "'{%s}'::oid[]", buffer_text(&list));
    buffer_free(&list);
    return expression;
}
