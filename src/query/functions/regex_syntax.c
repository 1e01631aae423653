/* Rewrites a pattern from Postgres's syntax into PCRE2's. Each piece is understood and written
 * anew, so that nothing has a meaning there that it lacks here. */
#include <ctype.h>

#include "query/functions/characters.h"
#include "query/functions/regex.h"

enum {
    REPEATS_MAX = 255,
    DEPTH_MAX = 200,
};

#define DIGITS "0-9"
#define SPACES \
    "\\t-\\r \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{2028}\\x{2029}\\x{205f}\\x{3000}"

typedef struct {
    Slice rest;
    unsigned flags;
    PerlPattern *pattern;
    Buffer *out;
    SqlError *err;
    unsigned group_count;
    unsigned depth;
    unsigned lookaround_depth; /* of the outermost one that is open; 0 if none is */
    bool can_repeat;
} Rewriter;

static bool fail(Rewriter *rewriter, const char *problem)
{
    return sql_fail(rewriter->err, SQLSTATE_INVALID_REGEX, "invalid regular expression: %s",
                    problem);
}

static bool take(Rewriter *rewriter, const char *mark)
{
    bool is_there = slice_starts_with(rewriter->rest, mark);

    rewriter->rest = slice_from(rewriter->rest, is_there ? strlen(mark) : 0);
    return is_there;
}

static uint8_t peek(const Rewriter *rewriter, size_t ahead)
{
    return ahead < rewriter->rest.size ? rewriter->rest.data[ahead] : 0;
}

/* 0 at the end. */
static uint32_t take_character(Rewriter *rewriter)
{
    size_t size = 0;
    uint32_t code = rewriter->rest.size > 0 ? character_take(rewriter->rest, &size) : 0;

    rewriter->rest = slice_from(rewriter->rest, size);
    return code;
}

/* -1 if there are fewer digits than `least`. */
static int64_t take_number(Rewriter *rewriter, int base, int least, int most)
{
    int64_t value = 0;
    int count = 0;

    for (int digit;
         count < most && (digit = hex_digit_value(peek(rewriter, 0))) >= 0 && digit < base;
         count++) {
        value = MIN_OF(value * base + digit, INT32_MAX);
        take_character(rewriter);
    }
    return count < least ? -1 : value;
}

static void skip_past(Rewriter *rewriter, uint32_t end)
{
    while (rewriter->rest.size > 0 && take_character(rewriter) != end)
        continue;
}

static bool put(Rewriter *rewriter, const char *text, bool can_repeat)
{
    buffer_append_text(rewriter->out, text);
    rewriter->can_repeat = can_repeat;
    return true;
}

static bool put_character(Rewriter *rewriter, int64_t code)
{
    if (code < 0)
        return fail(rewriter, "invalid escape \\ sequence");
    buffer_printf(rewriter->out, "\\x{%x}", (unsigned)code);
    return put(rewriter, "", true);
}

/* `letter` is one of d, s and w, or its capital. PCRE2 has more digits and spaces than libc. */
static bool put_shorthand(Rewriter *rewriter, uint32_t letter, bool is_in_brackets)
{
    const char *members = (letter | 0x20) == 'd' ? DIGITS : (letter | 0x20) == 's' ? SPACES : "\\w";

    if (!is_in_brackets)
        buffer_printf(rewriter->out, "[%s%s]", letter < 'a' ? "^" : "", members);
    else if (letter < 'a')
        buffer_printf(rewriter->out, "\\%c", (char)letter);
    else
        buffer_append_text(rewriter->out, members);
    return put(rewriter, "", true);
}

/* An escape that stands for a character or a class. */
static bool rewrite_escape(Rewriter *rewriter, bool is_in_brackets)
{
    static const char letters[] = "abBefnrtv";
    static const char meanings[] = "\a\b\\\033\f\n\r\t\v";

    if (isdigit(peek(rewriter, 0)))
        return put_character(rewriter,
                             take_number(rewriter, 8, peek(rewriter, 0) == '0' ? 1 : 2, 3));
    uint32_t code = take_character(rewriter);

    if (code >= 0x80 || !isalpha((int)code))
        return put_character(rewriter, code == 0 ? -1 : (int64_t)code);
    const char *letter = strchr(letters, (int)code);

    if (letter != NULL)
        return put_character(rewriter, meanings[letter - letters]);
    if (strchr("dDsSwW", (int)code) != NULL)
        return put_shorthand(rewriter, code, is_in_brackets);
    if (code == 'c' && rewriter->rest.size > 0)
        return put_character(rewriter, take_character(rewriter) & 0x1F);
    if (code == 'x')
        return put_character(rewriter, take_number(rewriter, 16, 1, REPEATS_MAX));
    int digits = code == 'u' ? 4 : 8;

    return put_character(rewriter,
                         (code | 0x20) == 'u' ? take_number(rewriter, 16, digits, digits) : -1);
}

static bool rewrite_class(Rewriter *rewriter)
{
    static const char *const names[] = {"alnum:]",  "alpha:]", "ascii:]", "blank:]",
                                        "cntrl:]",  "graph:]", "print:]", "punct:]",
                                        "xdigit:]", "word:]",  "lower:]", "upper:]"};

    if (take(rewriter, "digit:]"))
        return put(rewriter, DIGITS, true);
    if (take(rewriter, "space:]"))
        return put(rewriter, SPACES, true);
    if ((rewriter->flags & REGEX_IGNORES_CASE) &&
        (take(rewriter, "lower:]") || take(rewriter, "upper:]")))
        return put(rewriter, "[:alpha:]", true);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (take(rewriter, names[i]))
            return put(rewriter, "[:", true) && put(rewriter, names[i], true);
    return fail(rewriter, "invalid character class");
}

static bool rewrite_bracket_member(Rewriter *rewriter)
{
    if (rewriter->rest.size == 0)
        return fail(rewriter, "brackets [] not balanced");
    if (take(rewriter, "[:"))
        return rewrite_class(rewriter);
    if (take(rewriter, "[.") || take(rewriter, "[="))
        return sql_fail(rewriter->err, SQLSTATE_NOT_SUPPORTED,
                        "collating elements in regular expressions are not supported");
    return take(rewriter, "\\") ? rewrite_escape(rewriter, true)
                                : put_character(rewriter, take_character(rewriter));
}

static bool rewrite_brackets(Rewriter *rewriter)
{
    bool stops = rewriter->flags & REGEX_STOPS_AT_NEWLINE;

    put(rewriter, !take(rewriter, "^") ? "[" : stops ? "[^\\n" : "[^", true);
    do {
        if (!rewrite_bracket_member(rewriter))
            return false;
        if (peek(rewriter, 1) != ']' && take(rewriter, "-")) {
            put(rewriter, "-", true);
            if (!rewrite_bracket_member(rewriter))
                return false;
            if (peek(rewriter, 0) == '-' && peek(rewriter, 1) != ']')
                return fail(rewriter, "invalid character range");
        }
    } while (!take(rewriter, "]"));
    return put(rewriter, "]", true);
}

static bool rewrite_quantifier(Rewriter *rewriter, uint32_t mark)
{
    bool is_exact = false;

    if (!rewriter->can_repeat)
        return fail(rewriter, "quantifier operand invalid");
    buffer_append_byte(rewriter->out, (uint8_t)mark);
    if (mark == '{') {
        int64_t least = take_number(rewriter, 10, 1, INT32_MAX);

        is_exact = !take(rewriter, ",");
        int64_t most = is_exact ? least : take_number(rewriter, 10, 1, INT32_MAX);

        if (!take(rewriter, "}") || MAX_OF(least, most) > REPEATS_MAX)
            return fail(rewriter, "invalid repetition count(s)");
        buffer_printf(rewriter->out, most < 0 ? "%d,}" : "%d,%d}", (int)least, (int)most);
    }
    bool is_lazy = take(rewriter, "?");

    if (!is_exact && rewriter->pattern->preference == PREFERS_ANY &&
        rewriter->lookaround_depth == 0)
        rewriter->pattern->preference = is_lazy ? PREFERS_SHORTEST : PREFERS_LONGEST;
    return put(rewriter, is_lazy ? "?" : "", false);
}

static bool open_group(Rewriter *rewriter)
{
    static const char *const lookarounds[] = {"?=", "?!", "?<=", "?<!"};

    if (take(rewriter, "?#")) {
        skip_past(rewriter, ')');
        return true;
    }
    if (++rewriter->depth > DEPTH_MAX)
        return fail(rewriter, "regular expression is too complex");
    for (size_t i = 0; i < COUNT_OF(lookarounds); i++) {
        if (take(rewriter, lookarounds[i])) {
            if (rewriter->lookaround_depth == 0)
                rewriter->lookaround_depth = rewriter->depth;
            return put(rewriter, "(", false) && put(rewriter, lookarounds[i], false);
        }
    }
    if (take(rewriter, "?:") || rewriter->lookaround_depth > 0)
        return put(rewriter, "(?:", false);
    rewriter->group_count++;
    return put(rewriter, "(", false);
}

static bool close_group(Rewriter *rewriter)
{
    if (rewriter->depth == 0)
        return fail(rewriter, "parentheses () not balanced");
    bool is_lookaround = rewriter->lookaround_depth == rewriter->depth--;

    if (is_lookaround)
        rewriter->lookaround_depth = 0;
    return put(rewriter, ")", !is_lookaround);
}

static bool rewrite_backslash(Rewriter *rewriter)
{
    Slice before = rewriter->rest;
    int64_t group = peek(rewriter, 0) == '0' ? -1 : take_number(rewriter, 10, 1, REPEATS_MAX);

    if (group > 0 && group <= rewriter->group_count && rewriter->lookaround_depth == 0) {
        rewriter->pattern->has_back_reference = true;
        buffer_printf(rewriter->out, "\\g{%d}", (int)group);
        return put(rewriter, "", true);
    }
    rewriter->rest = before;
    return rewrite_escape(rewriter, false);
}

static bool rewrite_piece(Rewriter *rewriter)
{
    static const char *const constraints[][2] = {
        {"\\A", "\\A"},
        {"\\Z", "\\z"},
        {"\\y", "\\b"},
        {"\\Y", "\\B"},
        {"\\m", "\\b(?=\\w)"},
        {"\\M", "\\b(?<=\\w)"},
        {"[[:<:]]", "\\b(?=\\w)"},
        {"[[:>:]]", "\\b(?<=\\w)"},
    };
    bool by_line = rewriter->flags & REGEX_ANCHORS_AT_NEWLINE;

    for (size_t i = 0; i < COUNT_OF(constraints); i++)
        if (take(rewriter, constraints[i][0]))
            return put(rewriter, constraints[i][1], false);
    uint32_t code = take_character(rewriter);

    switch (code) {
    case '\\':
        return rewrite_backslash(rewriter);
    case '[':
        return rewrite_brackets(rewriter);
    case '(':
        return open_group(rewriter);
    case ')':
        return close_group(rewriter);
    case '|':
        if (rewriter->depth == 0 || rewriter->pattern->preference == PREFERS_ANY)
            rewriter->pattern->preference = PREFERS_LONGEST;
        return put(rewriter, "|", false);
    case '^':
        return put(rewriter, by_line ? "(?<![^\\n])" : "\\A", false);
    case '$':
        return put(rewriter, by_line ? "(?![^\\n])" : "\\z", false);
    case '.':
        return put(rewriter, rewriter->flags & REGEX_STOPS_AT_NEWLINE ? "[^\\n]" : ".", true);
    default:
        if (code == '*' || code == '+' || code == '?' ||
            (code == '{' && isdigit(peek(rewriter, 0))))
            return rewrite_quantifier(rewriter, code);
        return put_character(rewriter, code);
    }
}

/* A pattern may begin with flags of its own. */
static bool read_prefix(Rewriter *rewriter)
{
    if (!(rewriter->flags & REGEX_LITERAL) && take(rewriter, "***="))
        rewriter->flags |= REGEX_LITERAL;
    if (rewriter->flags & REGEX_LITERAL)
        return true;
    take(rewriter, "***:");
    if (!isalpha(peek(rewriter, 2)) || !take(rewriter, "(?"))
        return true;
    size_t end = slice_find(rewriter->rest, 0, slice_of_text(")"));

    if (end == rewriter->rest.size ||
        !regex_read_flags(slice_make(rewriter->rest.data, end), &rewriter->flags, rewriter->err) ||
        (rewriter->flags & REGEX_GLOBAL))
        return fail(rewriter, "invalid embedded option");
    skip_past(rewriter, ')');
    return true;
}

bool regex_translate(Slice pattern, unsigned flags, PerlPattern *out, SqlError *err)
{
    Rewriter rewriter = {.rest = pattern,
                         .flags = flags & ~(unsigned)REGEX_GLOBAL,
                         .pattern = out,
                         .out = &out->text,
                         .err = err};

    *out = (PerlPattern){0};
    if (!read_prefix(&rewriter))
        return false;
    put(&rewriter, rewriter.flags & REGEX_IGNORES_CASE ? "(?si:" : "(?s:", false);
    while (rewriter.rest.size > 0) {
        bool is_expanded = rewriter.flags & REGEX_EXPANDED;

        if (rewriter.flags & REGEX_LITERAL)
            put_character(&rewriter, take_character(&rewriter));
        else if (is_expanded && isspace(peek(&rewriter, 0)))
            take_character(&rewriter);
        else if (is_expanded && take(&rewriter, "#"))
            skip_past(&rewriter, '\n');
        else if (!rewrite_piece(&rewriter))
            return false;
    }
    return rewriter.depth == 0 ? put(&rewriter, ")", false)
                               : fail(&rewriter, "parentheses () not balanced");
}
