#include "query/values/input_parts.h"
#include "query/values/quoting.h"

typedef struct {
    Slice rest;
    uint8_t delimiter;
    Arena *arena;
    LIST(Datum) items;
} Splitter;

static Slice unescaped(Slice text, Arena *arena)
{
    uint8_t *copy = arena_alloc(arena, text.size, 1);
    size_t size = 0;

    for (size_t i = 0; i < text.size; i++) {
        i += text.data[i] == '\\';
        copy[size++] = text.data[i];
    }
    return slice_make(copy, size);
}

static bool ends_bare(const Splitter *splitter, uint8_t byte)
{
    return byte == splitter->delimiter || byte == '}' || byte == '{';
}

/* Spaces after a bare element are no part of it, unless they are escaped. */
static bool take_element(Splitter *splitter)
{
    bool is_quoted = scan_symbol(&splitter->rest, '"');
    Slice text = splitter->rest;
    bool has_escapes = false;
    size_t kept = 0;
    size_t at = 0;

    for (; at < text.size && text.data[at] != '"'; at++) {
        uint8_t byte = text.data[at];

        if (!is_quoted && ends_bare(splitter, byte))
            break;
        if (byte == '\\') {
            has_escapes = true;
            at++;
        }
        if (is_quoted || !ascii_is_space(byte))
            kept = at + 1;
    }
    if (at >= text.size || (!is_quoted && kept == 0))
        return false;
    (void)scan_bytes(&splitter->rest, at + is_quoted);
    text.size = kept;
    Datum item = datum_text(has_escapes ? unescaped(text, splitter->arena) : text);

    item.is_null = !is_quoted && ascii_spells(text, "null");
    LIST_PUSH(&splitter->items, item);
    return true;
}

/* After the opening brace. */
static bool take_elements(Splitter *splitter)
{
    if (scan_symbol(&splitter->rest, '}'))
        return true;
    do {
        if (!take_element(splitter))
            return false;
    } while (scan_symbol(&splitter->rest, splitter->delimiter));
    return scan_byte(&splitter->rest, '}');
}

static bool take_subscript(Slice *text, int64_t *out)
{
    bool is_negative = scan_sign(text);
    uint64_t size;
    bool ok = scan_unsigned(text, INT32_MAX, &size);

    *out = ok && is_negative ? -(int64_t)size : (int64_t)size;
    return ok;
}

/* After the bracket: 1:3] or 3]. */
static bool take_bounds(Slice *text, int64_t *first, int64_t *last)
{
    if (!take_subscript(text, last))
        return false;
    if (scan_byte(text, ':')) {
        *first = *last;
        if (!take_subscript(text, last))
            return false;
    }
    return scan_byte(text, ']');
}

bool input_refuse_dimensions(SqlError *err)
{
    return sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                    "arrays of several dimensions, or that do not start at 1, are not supported");
}

static bool split(Splitter *splitter, Slice text, SqlError *err)
{
    Slice *rest = &splitter->rest;
    int64_t first = 1;
    int64_t last = 0;
    bool has_bounds = scan_symbol(rest, '[');
    bool ok = !has_bounds || take_bounds(rest, &first, &last);

    if (ok && has_bounds && (first != 1 || scan_symbol(rest, '[')))
        return input_refuse_dimensions(err);
    ok = ok && (!has_bounds || scan_byte(rest, '=')) && scan_symbol(rest, '{');
    if (ok && scan_symbol(rest, '{'))
        return input_refuse_dimensions(err);
    if (ok && take_elements(splitter) && scan_end(rest) &&
        (!has_bounds || (size_t)last == splitter->items.count))
        return true;
    return input_fail(err, SQLSTATE_INVALID_TEXT, "malformed array literal: ", text, "");
}

bool value_read_array(Slice text, uint32_t oid, Arena *arena, Datum *out, SqlError *err)
{
    Splitter splitter = {.rest = text, .delimiter = (uint8_t)array_delimiter(oid), .arena = arena};
    bool ok = split(&splitter, text, err);
    Slice items = slice_make(splitter.items.items, splitter.items.count * sizeof(Datum));

    if (ok)
        *out = (Datum){.kind = DATUM_LIST,
                       .items = (const Datum *)arena_slice(arena, items).data,
                       .count = splitter.items.count};
    free(splitter.items.items);
    return ok;
}
