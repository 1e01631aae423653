/* A library for LD_PRELOAD that gives a host each of its addresses twice, so that a client which
 * gives up on the first has another to try. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <dlfcn.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints,
                struct addrinfo **out)
{
    void *symbol = dlsym(RTLD_NEXT, "getaddrinfo");
    __typeof__(getaddrinfo) *resolve;

    memcpy(&resolve, &symbol, sizeof symbol);
    int failure = resolve(name, service, hints, out);

    if (failure != 0)
        return failure;
    while (*out != NULL)
        out = &(*out)->ai_next;
    if (resolve(name, service, hints, out) != 0)
        abort();
    return 0;
}
