#include "query/wire/listener.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"

/* So that a client whose machine has vanished gives up its place within two minutes. */
enum {
    KEEPALIVE_IDLE_SECONDS = 60,
    KEEPALIVE_INTERVAL_SECONDS = 10,
    KEEPALIVE_PROBES = 6,
};

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static Address address_of(const struct addrinfo *found)
{
    Address address = {0};

    memcpy(&address, found->ai_addr, MIN_OF(found->ai_addrlen, sizeof address));
    return address;
}

static in_port_t *port_of(Address *address)
{
    return address->any.sa_family == AF_INET ? &address->v4.sin_port : &address->v6.sin6_port;
}

static bool is_loopback(const Address *address)
{
    const struct in6_addr *v6 = &address->v6.sin6_addr;

    if (address->any.sa_family == AF_INET)
        return ntohl(address->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return IN6_IS_ADDR_LOOPBACK(v6) ||
           (IN6_IS_ADDR_V4MAPPED(v6) && v6->s6_addr[12] == IN_LOOPBACKNET);
}

static void set_option(int descriptor, int level, int name, int value)
{
    (void)setsockopt(descriptor, level, name, &value, sizeof value);
}

static bool resolve(const char *address, struct addrinfo **out, Error *err)
{
    const char *colon = strrchr(address, ':');
    size_t size = colon != NULL ? (size_t)(colon - address) : 0;
    bool has_brackets = size >= 2 && address[0] == '[' && address[size - 1] == ']';
    int64_t port;

    if (colon == NULL || (!has_brackets && strchr(address, ':') != colon) || size >= NI_MAXHOST ||
        !text_to_int64(colon + 1, &port) || port < 0 || port > UINT16_MAX) {
        error_set(err, ERROR_USAGE, "it is not of the form HOST:PORT");
        return error_hint(err, "write it as 127.0.0.1:5433, or as [::1]:5433");
    }
    char *host = text_format("%.*s", (int)size - 2 * has_brackets, address + has_brackets);
    struct addrinfo wanted = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int code = getaddrinfo(*host != '\0' ? host : NULL, colon + 1, &wanted, out);

    free(host);
    return code == 0 || error_set(err, ERROR_USAGE, "%s", gai_strerror(code));
}

static bool is_repeated(const struct addrinfo *all, const struct addrinfo *one)
{
    for (; all != one; all = all->ai_next)
        if (slice_equal(slice_make(all->ai_addr, all->ai_addrlen),
                        slice_make(one->ai_addr, one->ai_addrlen)))
            return true;
    return false;
}

/* Returns 0 or an errno value. `port` is the one that the earlier sockets have, or 0. */
static int listen_on(const struct addrinfo *found, bool is_alone, in_port_t *port, Listener *out)
{
    Address address = address_of(found);
    socklen_t size = found->ai_addrlen;
    int descriptor = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (descriptor < 0)
        return errno;
    if (*port != 0)
        *port_of(&address) = *port;
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    if (found->ai_family == AF_INET6)
        set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, !is_alone);
    if (bind(descriptor, &address.any, size) != 0 || listen(descriptor, SOMAXCONN) != 0 ||
        getsockname(descriptor, &address.any, &size) != 0) {
        int code = errno;

        close(descriptor);
        return code;
    }
    *port = *port_of(&address);
    out->descriptors[out->count++] = descriptor;
    return 0;
}

/* A name such as localhost may have an address of a family that this machine lacks. */
static bool listen_on_all(const struct addrinfo *all, in_port_t *port, Listener *out, Error *err)
{
    int code = 0;

    for (const struct addrinfo *at = all; at && out->count < LISTENER_SOCKETS_MAX;
         at = at->ai_next) {
        code = is_repeated(all, at) ? code : listen_on(at, all->ai_next == NULL, port, out);
        if (code != 0 && code != EAFNOSUPPORT && code != EADDRNOTAVAIL) {
            listener_close(out);
            break;
        }
    }
    if (out->count > 0)
        return true;
    error_system(err, code, "cannot listen");
    return error_hint(err, "give an address of this machine, and a port that is free to use");
}

static bool check_loopback(const struct addrinfo *all, Error *err)
{
    for (; all != NULL; all = all->ai_next) {
        Address address = address_of(all);

        if (!is_loopback(&address)) {
            error_set(err, ERROR_USAGE,
                      "with no --query-users, only a loopback address is allowed");
            return error_hint(err, "use 127.0.0.1, or make a file of users with walberg user add");
        }
    }
    return true;
}

bool listener_open(const char *address, bool only_loopback, Listener *out, Error *err)
{
    struct addrinfo *all = NULL;
    in_port_t port = 0;

    *out = (Listener){0};
    bool ok = resolve(address, &all, err) && (!only_loopback || check_loopback(all, err)) &&
              listen_on_all(all, &port, out, err);

    if (all != NULL)
        freeaddrinfo(all);
    if (!ok)
        return error_wrap(err, "--query-addr %s", address);
    (void)snprintf(out->name, sizeof out->name, "%.*s:%u", (int)(strrchr(address, ':') - address),
                   address, ntohs(port));
    return true;
}

void listener_close(Listener *listener)
{
    while (listener->count > 0)
        close(listener->descriptors[--listener->count]);
}

bool listener_accept(int descriptor, Arrival *out, Error *err)
{
    Address address = {0};
    socklen_t size = sizeof address;
    char host[NI_MAXHOST] = "";

    out->descriptor = accept4(descriptor, &address.any, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (out->descriptor < 0)
        return errno == EAGAIN || errno == EINTR || errno == ECONNABORTED ||
               error_system(err, errno, "cannot accept a connection");
    set_option(out->descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(out->descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
    set_option(out->descriptor, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS);
    set_option(out->descriptor, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS);
    set_option(out->descriptor, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
    out->is_local = is_loopback(&address);
    (void)getnameinfo(&address.any, size, host, sizeof host, NULL, 0, NI_NUMERICHOST);
    (void)snprintf(out->name, sizeof out->name, "%s port %u", host, ntohs(*port_of(&address)));
    return true;
}
