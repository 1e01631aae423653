#include "query/failure.h"

#include <stdarg.h>
#include <stdio.h>

void sql_error_format(SqlError *err, const char *state, const char *format, ...)
{
    char message[ERROR_TEXT_MAX];
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error_format(&err->error, ERROR_FATAL, "%s", message);
    sql_error_classify(err, state);
}

void sql_error_classify(SqlError *err, const char *state)
{
    (void)snprintf(err->state, sizeof err->state, "%s", state);
    err->position = 0;
}
