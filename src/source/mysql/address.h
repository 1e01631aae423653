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

/* Each demands all that those before it do. */
typedef enum {
    MY_TLS_DISABLED,
    MY_TLS_PREFERRED,
    MY_TLS_REQUIRED,
    MY_TLS_VERIFY_CA,
    MY_TLS_VERIFY_IDENTITY,
} MyTlsMode;

typedef struct {
    const MyHost *hosts; /* at least one */
    size_t host_count;
    const char *socket; /* the path of one to use in place of TCP, or NULL */
    const char *user;
    const char *password; /* NULL for none */
    const char *database; /* the one to mirror unless --tables is given; NULL for all */

    MyTlsMode tls_mode;
    const char *ca_file; /* these three may be NULL */
    const char *certificate_file;
    const char *key_file;
    int64_t connect_timeout_ms;
} MyAddress;

bool my_address_is_ours(const char *text);

/* Fails with ERROR_USAGE, and never quotes the password. */
MUST_CHECK bool my_address_parse(const char *text, Arena *arena, MyAddress *out, Error *err);

/* For messages: host:port, or the socket's path. */
const char *my_address_place(const MyAddress *address, size_t host, Arena *arena);

#endif
