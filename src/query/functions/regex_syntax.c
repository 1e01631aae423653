/* Rewrites a pattern from Postgres's syntax into PCRE2's. Each piece is understood and written
 * anew, so that nothing has a meaning there that it lacks here. */
#include <ctype.h>

#include "query/functions/regex_rewriter.h"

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
    return regex_rewrite_escape(rewriter, false);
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
        return regex_rewrite_brackets(rewriter);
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
