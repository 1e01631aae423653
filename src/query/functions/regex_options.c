/* The letters that modify a regular expression, and the patterns of SIMILAR TO. */
#include "query/functions/characters.h"
#include "query/functions/regex.h"

bool regex_read_flags(Slice letters, unsigned *flags, SqlError *err)
{
    enum {
        NEWLINE = REGEX_STOPS_AT_NEWLINE | REGEX_ANCHORS_AT_NEWLINE
    };
    static const struct {
        unsigned clears;
        unsigned sets;
    } effects[128] = {
        ['c'] = {REGEX_IGNORES_CASE, 0},
        ['g'] = {0, REGEX_GLOBAL},
        ['i'] = {0, REGEX_IGNORES_CASE},
        ['m'] = {0, NEWLINE},
        ['n'] = {0, NEWLINE},
        ['p'] = {NEWLINE, REGEX_STOPS_AT_NEWLINE},
        ['q'] = {0, REGEX_LITERAL},
        ['s'] = {NEWLINE, 0},
        ['t'] = {REGEX_EXPANDED, 0},
        ['w'] = {NEWLINE, REGEX_ANCHORS_AT_NEWLINE},
        ['x'] = {0, REGEX_EXPANDED},
    };

    for (size_t at = 0; at < letters.size; at++) {
        uint8_t letter = letters.data[at] < COUNT_OF(effects) ? letters.data[at] : '?';

        if (letter == 'b' || letter == 'e')
            return sql_fail(err, SQLSTATE_NOT_SUPPORTED,
                            "the regular expression option \"%c\" is not supported", letter);
        if ((effects[letter].clears | effects[letter].sets) == 0)
            return sql_fail(err, SQLSTATE_INVALID_PARAMETER,
                            "invalid regular expression option: \"%c\"", letter);
        *flags = (*flags & ~effects[letter].clears) | effects[letter].sets;
    }
    return true;
}

static void append_similar(Buffer *out, uint32_t code)
{
    if (code == '\\' || code == '.' || code == '^' || code == '$')
        buffer_append_byte(out, '\\');
    if (code == '%' || code == '_')
        buffer_append_text(out, code == '%' ? ".*" : ".");
    else if (code == '(')
        buffer_append_text(out, "(?:");
    else
        character_append(out, code);
}

typedef struct {
    unsigned depth;
    unsigned place; /* 1 where it opens, 2 after a ^ there, and 3 where a ] would close it */
} Brackets;

static void append_in_brackets(Buffer *out, uint32_t code, Brackets *brackets)
{
    if (code == '\\')
        buffer_append_byte(out, '\\');
    character_append(out, code);
    if (code == ']' && brackets->place > 2)
        brackets->depth--;
    brackets->depth += code == '[';
    brackets->place = code == '^' ? brackets->place + 1 : 3;
}

bool regex_of_similar(Slice pattern, Slice escape, Buffer *out, SqlError *err)
{
    size_t escape_size = 0;
    uint32_t escape_code = escape.size > 0 ? character_take(escape, &escape_size) : 0;
    Brackets brackets = {0};
    unsigned quotes = 0;
    bool is_escaped = false;

    if (escape_size < escape.size)
        return sql_fail(err, SQLSTATE_INVALID_ESCAPE, "invalid escape string");
    buffer_append_text(out, "^(?:");
    for (size_t at = 0; at < pattern.size;) {
        uint32_t code = character_take(pattern, &at);

        if (is_escaped && code == '"' && brackets.depth == 0) {
            if (++quotes > 2)
                return sql_fail(err, SQLSTATE_ESCAPE_MISUSED,
                                "a pattern may have only two escape-double-quote separators");
            buffer_append_text(out, quotes == 1 ? "){1,1}?(" : "){1,1}(?:");
        } else if (is_escaped) {
            buffer_append_byte(out, '\\');
            character_append(out, code);
            brackets.place = 3;
        } else if (code != escape_code && brackets.depth > 0) {
            append_in_brackets(out, code, &brackets);
        } else if (code != escape_code) {
            append_similar(out, code);
            brackets = (Brackets){code == '[', 1};
        }
        is_escaped = !is_escaped && code == escape_code;
    }
    buffer_append_text(out, ")$");
    return true;
}
