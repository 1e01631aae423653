#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

#define FORMAT_INTO(text, format)                                 \
    do {                                                          \
        va_list arguments;                                        \
        va_start(arguments, format);                              \
        (void)vsnprintf(text, ERROR_TEXT_MAX, format, arguments); \
        va_end(arguments);                                        \
    } while (0)

/* Where both do not fit, the context is cut: the cause matters more. */
static void join(Error *err, const char *context, const char *cause)
{
    char joined[ERROR_TEXT_MAX];
    size_t cause_size = strnlen(cause, ERROR_TEXT_MAX - 3);
    size_t context_size = strnlen(context, ERROR_TEXT_MAX - 3 - cause_size);

    memcpy(joined, context, context_size);
    joined[context_size] = ':';
    joined[context_size + 1] = ' ';
    memcpy(joined + context_size + 2, cause, cause_size);
    joined[context_size + 2 + cause_size] = '\0';
    memcpy(err->message, joined, context_size + cause_size + 3);
}

static const char *cure_for(int code)
{
    switch (code) {
    case ENOSPC:
    case EDQUOT:
        return "free some space on that disk and start again; nothing was lost";
    case EFBIG:
        return "raise the file size limit (ulimit -f) and start again; nothing was lost";
    case EACCES:
    case EPERM:
    case EROFS:
        return "give the user that runs walberg access to that path, or choose another";
    case ENOTDIR:
        return "a part of that path is a file: move it away, or choose another path";
    case EMFILE:
        return "raise the limit on open files (ulimit -n)";
    default:
        return "";
    }
}

void error_format(Error *err, ErrorKind kind, const char *format, ...)
{
    char message[ERROR_TEXT_MAX]; /* the arguments may point into err */

    FORMAT_INTO(message, format);
    err->kind = kind;
    err->is_lasting = false;
    memcpy(err->message, message, strlen(message) + 1);
    err->hint[0] = '\0';
}

void error_format_errno(Error *err, int code, const char *format, ...)
{
    char context[ERROR_TEXT_MAX];
    char cause[128];

    FORMAT_INTO(context, format);
    err->kind = code == ENOENT ? ERROR_NOT_FOUND : ERROR_FATAL;
    err->is_lasting = false;
    join(err, context, strerror_r(code, cause, sizeof cause));
    error_format_hint(err, "%s", cure_for(code));
}

void error_format_context(Error *err, const char *format, ...)
{
    char context[ERROR_TEXT_MAX];

    FORMAT_INTO(context, format);
    join(err, context, err->message);
}

void error_format_hint(Error *err, const char *format, ...)
{
    char hint[ERROR_TEXT_MAX];

    FORMAT_INTO(hint, format);
    memcpy(err->hint, hint, strlen(hint) + 1);
}

void error_replace(Error **owner, const Error *error)
{
    Error *copy = error != NULL ? memcpy(NEW(Error), error, sizeof *error) : NULL;

    free(*owner);
    *owner = copy;
}
