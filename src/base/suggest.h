/* Finds the known word that a mistyped one was meant to be. */
#ifndef WALBERG_BASE_SUGGEST_H
#define WALBERG_BASE_SUGGEST_H

#include <stddef.h>

#include "base/error.h"

typedef struct {
    const char *typed;
    const char *nearest; /* NULL while none is near */
    size_t distance;
} Suggestion;

Suggestion suggestion_for(const char *typed);

/* `known` must outlive the suggestion. */
void suggestion_offer(Suggestion *suggestion, const char *known);

/* Sets the error "unknown <what> <typed>", whose hint is the nearest word, or else `otherwise`.
 * What was typed is shown only as far as it is a word, since the rest could be a secret. */
void suggestion_format(const Suggestion *suggestion, const char *what, const char *otherwise,
                       Error *err);

#define suggestion_refuse(...) (suggestion_format(__VA_ARGS__), error_false())

#endif
