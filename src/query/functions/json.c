#include "query/functions/json.h"

#include <ctype.h>

#include "query/functions/characters.h"

static const char escape_letters[] = "\"\\bfnrt/";
static const char escape_meanings[] = "\"\\\b\f\n\r\t/";

static bool is_space(uint8_t byte)
{
    return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

static Slice after_spaces(Slice text)
{
    while (text.size > 0 && is_space(text.data[0]))
        text = slice_from(text, 1);
    return text;
}

static bool take(Slice *rest, const char *mark)
{
    bool is_there = slice_starts_with(*rest, mark);

    *rest = slice_from(*rest, is_there ? strlen(mark) : 0);
    return is_there;
}

static bool take_token(Slice *rest, const char *mark)
{
    *rest = after_spaces(*rest);
    return take(rest, mark);
}

static bool take_digits(Slice *rest)
{
    size_t count = 0;

    while (count < rest->size && isdigit(rest->data[count]))
        count++;
    *rest = slice_from(*rest, count);
    return count > 0;
}

/* What follows a backslash: a character, or half of one. -1 if it is no escape. */
static int32_t take_escape(Slice *rest)
{
    int32_t code = 0;

    if (!take(rest, "u")) {
        const char *letter =
            rest->size > 0 && rest->data[0] ? strchr(escape_letters, rest->data[0]) : NULL;

        *rest = slice_from(*rest, letter != NULL);
        return letter ? escape_meanings[letter - escape_letters] : -1;
    }
    for (int i = 0; i < 4; i++, *rest = slice_from(*rest, 1)) {
        if (rest->size == 0 || hex_digit_value(rest->data[0]) < 0)
            return -1;
        code = code * 16 + hex_digit_value(rest->data[0]);
    }
    return code;
}

static bool take_string(Slice *rest)
{
    if (!take_token(rest, "\""))
        return false;
    while (rest->size > 0 && rest->data[0] >= ' ') {
        uint8_t byte = rest->data[0];

        *rest = slice_from(*rest, 1);
        if (byte == '"')
            return true;
        if (byte == '\\' && take_escape(rest) < 0)
            break;
    }
    return false;
}

static bool take_scalar(Slice *rest)
{
    if (slice_starts_with(*rest, "\""))
        return take_string(rest);
    if (take(rest, "true") || take(rest, "false") || take(rest, "null"))
        return true;
    take(rest, "-");
    if ((!take(rest, "0") && !take_digits(rest)) || (take(rest, ".") && !take_digits(rest)))
        return false;
    if (!take(rest, "e") && !take(rest, "E"))
        return true;
    if (!take(rest, "+"))
        take(rest, "-");
    return take_digits(rest);
}

/* After a failure `*depth` is that of the place. */
static bool take_value(Slice *rest, unsigned *depth)
{
    bool is_object = take_token(rest, "{");
    const char *closer = is_object ? "}" : "]";

    if (!is_object && !take(rest, "["))
        return take_scalar(rest);
    if (take_token(rest, closer))
        return true;
    if (++*depth > JSON_NESTING_MAX)
        return false;
    do {
        if ((is_object && !(take_string(rest) && take_token(rest, ":"))) ||
            !take_value(rest, depth))
            return false;
    } while (take_token(rest, ","));
    --*depth;
    return take_token(rest, closer);
}

bool json_allows_depth(unsigned depth, SqlError *err)
{
    return depth <= JSON_NESTING_MAX ||
           sql_fail(err, SQLSTATE_TOO_COMPLEX, "JSON is nested more than %d deep",
                    JSON_NESTING_MAX);
}

static bool fail_syntax(SqlError *err)
{
    return sql_fail(err, SQLSTATE_INVALID_TEXT, "invalid input syntax for type json");
}

bool json_check(Slice text, SqlError *err)
{
    unsigned depth = 0;

    if (take_value(&text, &depth) && after_spaces(text).size == 0)
        return true;
    return json_allows_depth(depth, err) && fail_syntax(err);
}

Slice json_trim(Slice text)
{
    while (text.size > 0 && is_space(text.data[text.size - 1]))
        text.size--;
    return after_spaces(text);
}

JsonKind json_kind(Slice value)
{
    switch (value.size > 0 ? value.data[0] : 'n') {
    case '{':
        return JSON_KIND_OBJECT;
    case '[':
        return JSON_KIND_ARRAY;
    case '"':
        return JSON_KIND_STRING;
    case 't':
    case 'f':
        return JSON_KIND_BOOLEAN;
    case 'n':
        return JSON_KIND_NULL;
    default:
        return JSON_KIND_NUMBER;
    }
}

/* Takes all up to the next comma or colon of this level, and that too. */
static Slice take_part(Slice *rest)
{
    const uint8_t *data = rest->data;
    size_t at = 0;

    for (int64_t depth = 0; at < rest->size && (depth > 0 || (data[at] != ',' && data[at] != ':'));
         at++) {
        depth += ((data[at] | 0x20) == '{') - ((data[at] | 0x20) == '}');
        if (data[at] == '"')
            for (at++; at < rest->size && data[at] != '"'; at++)
                at += data[at] == '\\';
    }
    Slice part = slice_make(data, MIN_OF(at, rest->size));

    *rest = slice_from(*rest, MIN_OF(at + 1, rest->size));
    return json_trim(part);
}

Slice json_inside(Slice value)
{
    bool is_wrapped = value.size >= 2 && value.data[0] < 0x80 && value.data[value.size - 1] < 0x80;

    return is_wrapped ? slice_between(value, 1, value.size - 1) : slice_from(value, value.size);
}

JsonCursor json_enter(Slice value)
{
    if (json_is_scalar(value))
        return (JsonCursor){.rest = value};
    return (JsonCursor){.rest = after_spaces(json_inside(value)),
                        .has_keys = json_kind(value) == JSON_KIND_OBJECT};
}

bool json_next(JsonCursor *cursor)
{
    if (cursor->rest.size == 0)
        return false;
    if (cursor->has_keys)
        cursor->key = take_part(&cursor->rest);
    cursor->value = take_part(&cursor->rest);
    return true;
}

size_t json_length(Slice value)
{
    size_t count = 0;

    for (JsonCursor cursor = json_enter(value); json_next(&cursor);)
        count++;
    return count;
}

static bool unescape(Slice rest, Buffer *out, SqlError *err)
{
    while (rest.size > 0) {
        if (!take(&rest, "\\")) {
            buffer_append_byte(out, rest.data[0]);
            rest = slice_from(rest, 1);
            continue;
        }
        int32_t code = take_escape(&rest);

        if (code >> 10 == 0xD800 >> 10) {
            int32_t low = take(&rest, "\\") ? take_escape(&rest) : -1;

            code =
                low >> 10 == 0xDC00 >> 10 ? 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF)) : -1;
        }
        if (code < 0 || code >> 10 == 0xDC00 >> 10)
            return fail_syntax(err);
        if (code == 0)
            return sql_fail(err, SQLSTATE_UNTRANSLATABLE, "\\u0000 cannot be converted to text");
        character_append(out, (uint32_t)code);
    }
    return true;
}

bool json_unquote(Slice string, Arena *arena, Slice *text, SqlError *err)
{
    Buffer plain = {0};

    *text = json_inside(string);
    if (text->size == 0 || memchr(text->data, '\\', text->size) == NULL)
        return true;
    bool is_valid = unescape(*text, &plain, err);

    *text = arena_slice(arena, buffer_slice(&plain));
    buffer_free(&plain);
    return is_valid;
}

void json_quote(Slice text, Buffer *out)
{
    buffer_append_byte(out, '"');
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];

        if (LIKELY(byte >= ' ' && byte != '"' && byte != '\\')) {
            buffer_append_byte(out, byte);
            continue;
        }
        const char *meaning = byte ? strchr(escape_meanings, byte) : NULL;

        if (meaning != NULL)
            buffer_printf(out, "\\%c", escape_letters[meaning - escape_meanings]);
        else
            buffer_printf(out, "\\u%04x", byte);
    }
    buffer_append_byte(out, '"');
}
