/* The words of a tsvector or a tsquery. */
#ifndef WALBERG_QUERY_VALUES_LEXEME_H
#define WALBERG_QUERY_VALUES_LEXEME_H

#include "base/buffer.h"

/* Appends one that is in quotes, or that ends before a space, a colon or one of `stops`. */
MUST_CHECK bool lexeme_take(Slice *text, const char *stops, Buffer *out);

void lexeme_print(Buffer *out, const char *lexeme);

/* Takes one of the letters A to D, and gives 3 to 0. */
MUST_CHECK bool lexeme_take_weight(Slice *text, unsigned *out);

#endif
