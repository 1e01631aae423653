/* What regex_syntax.c and regex_classes.c share. */
#ifndef WALBERG_QUERY_FUNCTIONS_REGEX_REWRITER_H
#define WALBERG_QUERY_FUNCTIONS_REGEX_REWRITER_H

#include "query/functions/characters.h"
#include "query/functions/regex.h"

enum {
    REPEATS_MAX = 255,
    DEPTH_MAX = 200,
};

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

static inline bool fail(Rewriter *rewriter, const char *problem)
{
    return sql_fail(rewriter->err, SQLSTATE_INVALID_REGEX, "invalid regular expression: %s",
                    problem);
}

static inline bool take(Rewriter *rewriter, const char *mark)
{
    bool is_there = slice_starts_with(rewriter->rest, mark);

    rewriter->rest = slice_from(rewriter->rest, is_there ? strlen(mark) : 0);
    return is_there;
}

static inline uint8_t peek(const Rewriter *rewriter, size_t ahead)
{
    return ahead < rewriter->rest.size ? rewriter->rest.data[ahead] : 0;
}

/* 0 at the end. */
static inline uint32_t take_character(Rewriter *rewriter)
{
    size_t size = 0;
    uint32_t code = rewriter->rest.size > 0 ? character_take(rewriter->rest, &size) : 0;

    rewriter->rest = slice_from(rewriter->rest, size);
    return code;
}

/* -1 if there are fewer digits than `least`. */
static inline int64_t take_number(Rewriter *rewriter, int base, int least, int most)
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

static inline void skip_past(Rewriter *rewriter, uint32_t end)
{
    while (rewriter->rest.size > 0 && take_character(rewriter) != end)
        continue;
}

static inline bool put(Rewriter *rewriter, const char *text, bool can_repeat)
{
    buffer_append_text(rewriter->out, text);
    rewriter->can_repeat = can_repeat;
    return true;
}

static inline bool put_character(Rewriter *rewriter, int64_t code)
{
    if (code < 0)
        return fail(rewriter, "invalid escape \\ sequence");
    buffer_printf(rewriter->out, "\\x{%x}", (unsigned)code);
    return put(rewriter, "", true);
}

/* After the backslash, one that stands for a character or a class. */
bool regex_rewrite_escape(Rewriter *rewriter, bool is_in_brackets);

/* After the opening bracket. */
bool regex_rewrite_brackets(Rewriter *rewriter);

#endif
