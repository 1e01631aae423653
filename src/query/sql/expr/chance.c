#include "query/sql/expr/chance.h"

enum {
    DRAWS_MAX = 100
};

const char *chance_draw(Translator *t, const char *sql)
{
    const char *unique = sql_format(t, "CASE WHEN %u > 0 THEN %s END", ++t->last_number, sql);

    if (t->draws.count == DRAWS_MAX)
        translator_fail(t, SQLSTATE_TOO_COMPLEX, "a SELECT calls more than %d volatile functions",
                        DRAWS_MAX);
    SQL_PUSH(t, &t->draws, unique);
    return unique;
}

/* The parts between the uses of `draw`. A constant that holds the same text is no use of it. */
static Texts split(Translator *t, const char *sql, const char *draw)
{
    size_t size = strlen(draw);
    bool quoted = false;
    Texts parts = {0};

    for (const char *at = sql; *at != '\0';) {
        if (!quoted && strncmp(at, draw, size) == 0) {
            SQL_PUSH(t, &parts, sql_format(t, "%.*s", (int)(at - sql), sql));
            sql = at += size;
        } else {
            quoted ^= *at++ == '\'';
        }
    }
    SQL_PUSH(t, &parts, sql);
    return parts;
}

void chance_bind(Translator *t, size_t first, Expr *value)
{
    /* The last first, since a call can hold earlier ones. */
    for (size_t i = t->draws.count; i > first && !t->failed; i--) {
        const char *draw = t->draws.items[i - 1];
        Texts parts = split(t, value->sql, draw);

        if (parts.count > 1)
            value->exact_text = NULL; /* it would be a second draw */
        if (parts.count <= 2 || value->rows != NULL)
            continue;
        const char *name = sql_new_name(t, 'r');

        *value = expr_make(value->type,
                           sql_format(t, "list_extract(list_transform([%s], lambda %s: %s), 1)",
                                      draw, name, sql_join(t, &parts, name)));
    }
}
