/* What the client library does for a connection: it connects, sets up TLS, and logs in. */
#ifndef WALBERG_SOURCE_MYSQL_LOGIN_H
#define WALBERG_SOURCE_MYSQL_LOGIN_H

#include "source/mysql/address.h"
#include "source/mysql/wire.h"

typedef struct {
    struct st_mysql *client;
    uint64_t id; /* the server's number for the connection */
} MyLogin;

/* On success the wire is ready for a command, and lasts until my_logout. */
MUST_CHECK bool my_login(const MyAddress *address, size_t host, const Flag *cancel, MyLogin *login,
                         MyWire *wire, Error *err);

/* It never waits. Takes a zeroed one. */
void my_logout(MyLogin *login);

#endif
