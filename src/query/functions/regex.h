/* Postgres's regular expressions, run by PCRE2. */
#ifndef WALBERG_QUERY_FUNCTIONS_REGEX_H
#define WALBERG_QUERY_FUNCTIONS_REGEX_H

#include "base/buffer.h"
#include "query/failure.h"

enum {
    REGEX_IGNORES_CASE = 1,
    REGEX_STOPS_AT_NEWLINE = 2, /* a dot or a negated class does */
    REGEX_ANCHORS_AT_NEWLINE = 4,
    REGEX_EXPANDED = 8,
    REGEX_LITERAL = 16,
    REGEX_GLOBAL = 32, /* which is up to the caller */
};

/* Changes `flags` by the letters of a function's argument. */
MUST_CHECK bool regex_read_flags(Slice letters, unsigned *flags, SqlError *err);

/* Where Perl takes the first match that it finds at a place, Postgres takes the longest, or the
 * shortest if the pattern's first quantifier is lazy. */
typedef enum {
    PREFERS_ANY,
    PREFERS_LONGEST,
    PREFERS_SHORTEST,
} Preference;

typedef struct {
    Buffer text; /* the caller frees it */
    Preference preference;
    bool has_back_reference;
} PerlPattern;

MUST_CHECK bool regex_translate(Slice pattern, unsigned flags, PerlPattern *out, SqlError *err);

/* The pattern for SIMILAR TO. */
MUST_CHECK bool regex_of_similar(Slice pattern, Slice escape, Buffer *out, SqlError *err);

/* A Regex belongs to its thread, and lasts until that asks for another. */
typedef struct Regex Regex;

Regex *regex_get(Slice pattern, unsigned flags, SqlError *err);
size_t regex_group_count(const Regex *regex);

/* The text is UTF-8, and `start` the offset of a character. Only after a search that `locates`
 * are the groups known. */
MUST_CHECK bool regex_search(Regex *regex, Slice text, size_t start, bool locates, bool *is_found,
                             SqlError *err);

typedef struct {
    bool is_set;
    size_t start;
    size_t end;
} Span;

/* Group 0 is the whole match. */
Span regex_group(const Regex *regex, size_t group);

#endif
