#include "cmd/choice.h"

#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"

bool choice_is(const char *text, const char *word)
{
    text += strspn(text, SPACES);
    if (strncasecmp(text, word, strlen(word)) != 0)
        return false;
    text += strlen(word);
    return text[strspn(text, SPACES)] == '\0';
}

bool choice_parse(const char *const *choices, const char *text, unsigned *out, Error *err)
{
    Buffer all = {0};

    for (*out = 0; choices[*out] != NULL; ++*out)
        if (choice_is(text, choices[*out]))
            return true;
    choice_append_all(&all, choices, ", ");
    error_set(err, ERROR_USAGE, "not one of the choices");
    error_hint(err, "choose from %s", buffer_text(&all));
    buffer_free(&all);
    return false;
}

void choice_append_all(Buffer *out, const char *const *choices, const char *separator)
{
    for (size_t at = 0; choices[at] != NULL; at++)
        buffer_printf(out, "%s%s", at == 0 ? "" : separator, choices[at]);
}
