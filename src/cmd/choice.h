/* One word out of a few. A list of choices ends with NULL. */
#ifndef WALBERG_CMD_CHOICE_H
#define WALBERG_CMD_CHOICE_H

#include "base/buffer.h"
#include "base/error.h"

/* In any letter case, and with any spaces around it. */
bool choice_is(const char *text, const char *word);

/* Sets `*out` to the word's place. The error is of usage, and never quotes the text. */
MUST_CHECK bool choice_parse(const char *const *choices, const char *text, unsigned *out,
                             Error *err);

void choice_append_all(Buffer *out, const char *const *choices, const char *separator);

#endif
