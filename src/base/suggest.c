#include "base/suggest.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

enum {
    WORD_LENGTH_MAX = 40,
    PART_LENGTH_MIN = 3, /* "log" suggests log-level; "l" does not */
};

static size_t word_length(const char *text)
{
    size_t length = 0;

    while (length < WORD_LENGTH_MAX && text[length] != '\0' &&
           (isalnum((unsigned char)text[length]) || strchr("-_.", text[length]) != NULL))
        length++;
    return length;
}

/* Lower case, with hyphens for underscores and none in front. Returns the length. */
static size_t fold(const char *text, char out[WORD_LENGTH_MAX + 1])
{
    text += strspn(text, "-");
    size_t length = word_length(text);

    for (size_t at = 0; at < length; at++)
        out[at] = (char)(text[at] == '_' ? '-' : tolower((unsigned char)text[at]));
    out[length] = '\0';
    return length;
}

/* The fewest letters to add, drop, change, or swap with their neighbour. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[WORD_LENGTH_MAX + 1][WORD_LENGTH_MAX + 1] = {{0}};

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;

            if (i > 0 && j > 0) {
                best = MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN_OF(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN_OF(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

Suggestion suggestion_for(const char *typed)
{
    return (Suggestion){.typed = typed, .distance = SIZE_MAX};
}

void suggestion_offer(Suggestion *suggestion, const char *known)
{
    char typed[WORD_LENGTH_MAX + 1];
    char word[WORD_LENGTH_MAX + 1];
    size_t typed_length = fold(suggestion->typed, typed);
    size_t length = fold(known, word);
    size_t distance = edit_distance(typed, typed_length, word, length);
    bool overlaps = typed_length >= PART_LENGTH_MIN &&
                    (strstr(word, typed) != NULL || strncmp(typed, word, length) == 0);

    if ((overlaps || distance <= (length + 2) / 3) && distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

void suggestion_format(const Suggestion *suggestion, const char *what, const char *otherwise,
                       Error *err)
{
    const char *typed = suggestion->typed;
    size_t length = word_length(typed);

    error_set(err, ERROR_USAGE, "unknown %s \"%.*s%s\"", what, (int)length, typed,
              typed[length] == '\0' ? "" : "...");
    if (suggestion->nearest != NULL)
        error_hint(err, "did you mean %s?", suggestion->nearest);
    else
        error_hint(err, "%s", otherwise);
}
