/* C strings and UTF-8. */
#ifndef WALBERG_BASE_TEXT_H
#define WALBERG_BASE_TEXT_H

#include <locale.h>

#include "base/buffer.h"
#include "base/memory.h"

/* The caller frees these. */
MUST_CHECK NEVER_NULL char *text_copy(const char *text);
MUST_CHECK NEVER_NULL char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* With U+FFFD for each byte that is not part of a character, as where an error's message was cut.
 * NULL gives NULL. */
MUST_CHECK char *text_copy_as_utf8(const char *text);

/* Puts a copy of `text` (or NULL) in `*owner` and frees what was there. */
void text_replace(char **owner, const char *text);

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);

/* `*` stands for any run of characters; nothing else is special. */
bool text_matches(const char *pattern, const char *text);

/* A whole decimal number with an optional minus, and nothing around it. */
MUST_CHECK bool text_to_int64(const char *text, int64_t *out);

/* For asking what a character is, whatever the environment says. 0 if the system has no such
 * locale. */
locale_t text_utf8_locale(void);

/* These three are for UTF-8. The first takes one character, and gives its code in lower case. */
uint32_t text_take_lower(const char **text);
bool text_equal_in_any_case(const char *a, const char *b);
void text_append_lower(Buffer *out, const char *text);

bool text_is_ascii(Slice bytes);
bool text_is_utf8(Slice bytes);

/* Appends `bytes` with U+FFFD for each byte that is not part of a character. */
void text_append_utf8(Buffer *out, Slice bytes);

/* The same, with a space for each control character, so that it is safe on a terminal. */
void text_append_printable(Buffer *out, Slice bytes);

/* Appends a JSON string, quotes included, with U+FFFD as above and every control escaped. */
void text_append_json(Buffer *out, Slice bytes);

#endif
