/* The sockets that listen on one HOST:PORT, which are several if the host has several addresses. */
#ifndef WALBERG_QUERY_WIRE_LISTENER_H
#define WALBERG_QUERY_WIRE_LISTENER_H

#include <netdb.h>

#include "base/error.h"

enum {
    LISTENER_SOCKETS_MAX = 8,
    ADDRESS_TEXT_SIZE = NI_MAXHOST + NI_MAXSERV + 3,
};

/* Zeroed is closed. */
typedef struct {
    int descriptors[LISTENER_SOCKETS_MAX];
    size_t count;
    char name[ADDRESS_TEXT_SIZE]; /* the host as it was given, with the real port */
} Listener;

/* An IPv6 address is in brackets, no host is every address, and port 0 is any. With `only_loopback`
 * any other address is refused before it is bound. Close `out` even if it fails. */
MUST_CHECK bool listener_open(const char *address, bool only_loopback, Listener *out, Error *err);
void listener_close(Listener *listener);

/* A client that has just connected. Its socket does not block. */
typedef struct {
    int descriptor;
    bool is_local;
    char name[ADDRESS_TEXT_SIZE];
} Arrival;

/* Sets the descriptor to -1 if there is none after all. */
MUST_CHECK bool listener_accept(int descriptor, Arrival *out, Error *err);

#endif
