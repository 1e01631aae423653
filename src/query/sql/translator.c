#include "query/sql/translator.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/buffer.h"

#define TRANSLATION_BYTES_MAX (128 * MIB)
/* Some translations repeat an argument, so nesting them could double the text without end. One
 * text may have this size, and more for each part and each byte of a constant in the statement. */
#define TEXT_BYTES_BASE (2 * MIB)
#define TEXT_BYTES_A_PART KIB
#define TEXT_BYTES_A_QUOTED_BYTE 16

static void PRINTF_LIKE(4, 0)
    fail(Translator *t, const char *state, const char *hint, const char *format, va_list arguments)
{
    char message[ERROR_TEXT_MAX];

    if (t->failed)
        return;
    (void)vsnprintf(message, sizeof message, format, arguments);
    sql_error_format(t->err, state, "%s", message);
    error_format_hint(&t->err->error, "%s", hint);
    t->err->position = t->position;
    t->failed = true;
}

void translator_fail(Translator *t, const char *state, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fail(t, state, "", format, arguments);
    va_end(arguments);
}

void translator_fail_with(Translator *t, const char *state, const char *hint, const char *format,
                          ...)
{
    va_list arguments;

    va_start(arguments, format);
    fail(t, state, hint, format, arguments);
    va_end(arguments);
}

void translator_refuse(Translator *t, const char *what)
{
    translator_fail(t, SQLSTATE_NOT_SUPPORTED, "walberg does not support %s", what);
}

void translator_point_at(Translator *t, const Tree *node)
{
    int64_t location = tree_number(node, "location");

    if (t->expansion_depth == 0 && location > 0)
        t->position = (size_t)location + 1;
}

void translator_count_part(Translator *t)
{
    t->text_allowance += TEXT_BYTES_A_PART;
}

static void charge(Translator *t, size_t bytes)
{
    t->bytes_used += bytes;
    if (t->bytes_used > TRANSLATION_BYTES_MAX)
        translator_fail_with(t, SQLSTATE_TOO_COMPLEX, "split it, or pass fewer values",
                             "the statement is too large");
}

void *translator_alloc(Translator *t, size_t count, size_t size)
{
    charge(t, count * size);
    return arena_alloc(t->arena, count, size);
}

void *translator_grow(Translator *t, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count < *capacity)
        return items;
    *capacity = MAX_OF(count * 2, 4);
    void *grown = translator_alloc(t, *capacity, size);

    if (count > 0)
        memcpy(grown, items, count * size);
    return grown;
}

static const char *keep(Translator *t, Buffer *text)
{
    if (text->size > TEXT_BYTES_BASE + t->text_allowance)
        translator_fail_with(t, SQLSTATE_TOO_COMPLEX,
                             "give parts of a deeply nested expression names in a subquery",
                             "the statement is too complex");
    charge(t, text->size);
    const char *kept = t->failed ? "" : arena_slice_text(t->arena, buffer_slice(text));

    buffer_free(text);
    return kept;
}

const char *sql_format(Translator *t, const char *format, ...)
{
    Buffer text = {0};
    va_list arguments;

    if (t->failed)
        return "";
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return keep(t, &text);
}

const char *sql_join(Translator *t, const Texts *texts, const char *separator)
{
    Buffer text = {0};

    for (size_t i = 0; i < texts->count && !t->failed && text.size <= TRANSLATION_BYTES_MAX; i++) {
        buffer_append_text(&text, i > 0 ? separator : "");
        buffer_append_text(&text, texts->items[i]);
    }
    return keep(t, &text);
}

const char *sql_quote(Translator *t, const char *text)
{
    Buffer quoted = {0};

    if (t->failed)
        return "";
    buffer_append_byte(&quoted, '\'');
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '\'')
            buffer_append_byte(&quoted, '\'');
        buffer_append_byte(&quoted, (uint8_t)*at);
    }
    buffer_append_byte(&quoted, '\'');
    t->text_allowance += TEXT_BYTES_A_QUOTED_BYTE * quoted.size;
    return keep(t, &quoted);
}

const char *sql_new_name(Translator *t, char letter)
{
    return sql_format(t, "%c%u", letter, ++t->last_number);
}

const Tree *translator_parse(Translator *t, const char *definition)
{
    Script script;

    for (size_t i = 0; i < t->definitions.count; i++)
        if (strcmp(t->definitions.items[i].text, definition) == 0)
            return script_statement(&t->definitions.items[i].script, 0);
    if (t->failed)
        return NULL;
    if (!script_parse_definition(definition, &script, t->err)) {
        t->err->position = t->position;
        t->failed = true;
        return NULL;
    }
    SQL_PUSH(t, &t->definitions, (Definition){definition, script});
    return script_statement(&script, 0);
}

/* A view means the same in every session. */
const char *translator_search_schema(const Translator *t, size_t index)
{
    const SessionFacts *session = t->request->session;

    if (index == 0)
        return "pg_catalog";
    if (t->expansion_depth > 0)
        return index == 1 ? "public" : NULL;
    return index <= session->search_path_count ? session->search_path[index - 1] : NULL;
}
