/* What --source says of a server:
 * mysql://user:password@host:port[,host:port]/database?ssl-mode=... */
#ifndef WALBERG_SOURCE_MYSQL_ADDRESS_H
#define WALBERG_SOURCE_MYSQL_ADDRESS_H

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    const char *host;
    uint16_t port;
} MyHost;

typedef struct {
    const MyHost *hosts;
    size_t host_count;
    const char *user;
    const char *password; /* NULL for none */
    const char *database; /* the one to mirror unless --tables is given; NULL for all */
} MyAddress;

bool my_address_is_ours(const char *text);

/* Fails with ERROR_USAGE, and never quotes the password. */
MUST_CHECK bool my_address_parse(const char *text, Arena *arena, MyAddress *out, Error *err);

#endif
