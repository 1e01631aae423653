/* Errors are returned: a fallible function gives false (or NULL) and fills the caller's Error.
 * Each level may add context on the way up, and only the top logs. */
#ifndef WALBERG_BASE_ERROR_H
#define WALBERG_BASE_ERROR_H

#include <stdbool.h>

#include "base/check.h"

/* Only the kinds that some caller acts on. */
typedef enum {
    ERROR_FATAL,     /* trying again will not help */
    ERROR_USAGE,     /* walberg's own options are wrong */
    ERROR_DECISION,  /* going on could make the lake wrong: a person must decide */
    ERROR_GAP,       /* the lake lacks changes that the log cannot give: only a copy mends it */
    ERROR_RETRY,     /* a passing fault; nothing was changed */
    ERROR_NOT_FOUND, /* the object or table does not exist */
    ERROR_CONFLICT,  /* someone else got there first; nothing was changed */
    ERROR_UNKNOWN,   /* the change may or may not have been made */
    ERROR_CANCELLED, /* we were asked to stop */
} ErrorKind;

enum {
    ERROR_TEXT_MAX = 1024
};

typedef struct {
    ErrorKind kind;
    bool is_lasting; /* a service kept failing this call while it served others: see patience.h */
    char message[ERROR_TEXT_MAX]; /* the cause */
    char hint[ERROR_TEXT_MAX];    /* the cure; may be empty */
} Error;

void error_format(Error *err, ErrorKind kind, const char *format, ...) PRINTF_LIKE(3, 4);
void error_format_errno(Error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_format_context(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_hint(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Puts a copy of `error` (or NULL) in `*owner` and frees what was there. */
void error_replace(Error **owner, const Error *error);

static inline bool error_false(void)
{
    return false;
}

/* These all yield false, so that they can be returned. They are macros so that analysers see that.
 *
 * error_set starts a new error, with no hint. error_system appends the text of an errno value,
 * gives ERROR_NOT_FOUND for ENOENT, and supplies a hint for a full disk or a denied access.
 * error_wrap puts "context: " before the message. error_hint replaces the hint. */
#define error_set(err, kind, ...) (error_format(err, kind, __VA_ARGS__), error_false())
#define error_system(err, code, ...) (error_format_errno(err, code, __VA_ARGS__), error_false())
#define error_wrap(err, ...) (error_format_context(err, __VA_ARGS__), error_false())
#define error_hint(err, ...) (error_format_hint(err, __VA_ARGS__), error_false())

#endif
