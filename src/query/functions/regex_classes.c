/* The pieces of a regular expression that match one character. */
#include <ctype.h>

#include "query/functions/regex_rewriter.h"

#define DIGITS "0-9"
#define SPACES \
    "\\t-\\r \\x{1680}\\x{2000}-\\x{2006}\\x{2008}-\\x{200a}\\x{2028}\\x{2029}\\x{205f}\\x{3000}"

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

bool regex_rewrite_escape(Rewriter *rewriter, bool is_in_brackets)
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
    return take(rewriter, "\\") ? regex_rewrite_escape(rewriter, true)
                                : put_character(rewriter, take_character(rewriter));
}

bool regex_rewrite_brackets(Rewriter *rewriter)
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
