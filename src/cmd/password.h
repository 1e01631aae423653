/* Takes a new password from standard input. */
#ifndef WALBERG_CMD_PASSWORD_H
#define WALBERG_CMD_PASSWORD_H

#include "query/wire/users.h"

typedef struct {
    char text[PASSWORD_MAX + sizeof "\r"];
} Password;

/* A terminal is asked twice, with no echo. Anything else gives its first line. */
MUST_CHECK bool password_read(Password *out, Error *err);

void password_wipe(Password *password);

#endif
