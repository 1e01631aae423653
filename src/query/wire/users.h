/* The file of --query-users. Each line is NAME:SECRET, where the secret is as wire/secret.h says,
 * so one from Postgres can be pasted in. # starts a comment. Errors name the file and the line, and
 * never show what is on it. */
#ifndef WALBERG_QUERY_WIRE_USERS_H
#define WALBERG_QUERY_WIRE_USERS_H

#include "base/arena.h"
#include "base/error.h"
#include "query/wire/secret.h"

#define USERS_FILE_MAX (4 * MIB)

enum {
    USER_NAME_MAX = 63,  /* bytes */
    PASSWORD_MAX = 1024, /* bytes */
};

/* Fails with ERROR_USAGE unless the file can hold that name. */
MUST_CHECK bool users_check_name(const char *name, Error *err);

/* Adds a user, or gives one a new password, and keeps all other lines. The file is made if need be.
 * It is replaced at once, with mode 0600, and calls that run side by side lose nothing. */
MUST_CHECK bool users_add(const char *path, const char *name, const char *password, bool *replaced,
                          Error *err);

typedef struct {
    const char *name;
    ScramSecret secret;
    Slice line; /* within the text, without its end */
    size_t line_number;
} User;

/* Sorted by name. Zeroed is empty. */
typedef struct {
    LIST(User) list;
    Arena arena;
} UserList;

/* Free `out` even if it fails. */
MUST_CHECK bool user_list_parse(Slice text, UserList *out, Error *err);
const User *user_list_find(const UserList *users, const char *name); /* NULL if there is none */
void user_list_free(UserList *users);

/* The file as it is at each call. Any thread may call. */
typedef struct Users Users;

/* `path` must outlive it. */
MUST_CHECK bool users_open(const char *path, Users **out, Error *err);

/* Gives a mock secret for a name that is not there. Fails while the file cannot be understood,
 * since the edit that broke it may have been meant to shut someone out. */
MUST_CHECK bool users_find(Users *users, const char *name, ScramSecret *out, Error *err);

/* Takes NULL. */
void users_close(Users *users);

#endif
