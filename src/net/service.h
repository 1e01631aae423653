/* A remote service, whose calls are retried with jitter for as long as patience allows. It warns
 * when an outage begins and while it lasts, and says when it is over. Any thread may call. */
#ifndef WALBERG_NET_SERVICE_H
#define WALBERG_NET_SERVICE_H

#include "base/patience.h"
#include "net/http.h"

typedef struct Service Service;

/* `name` is for messages, as "the REST catalog", and `hint` says what to check when it cannot be
 * reached. Both are copied. `patience` must outlive it; NULL is endless. */
Service *service_create(const char *name, const char *hint, Patience *patience);

/* Takes NULL. */
void service_free(Service *service);

typedef struct ServiceCall ServiceCall;

/* Either hook fails with ERROR_RETRY for another try, and with most other kinds to end the call.
 * A judge fails with ERROR_UNKNOWN for another try where this one may have had its effect. */
struct ServiceCall {
    HttpRequest request;
    bool is_read; /* it changes nothing, so its outcome is never in doubt */

    /* Signs a copy of the request, before each try. May be NULL. */
    bool (*authorize)(ServiceCall *call, HttpRequest *request, Arena *arena, Error *err);
    bool (*judge)(ServiceCall *call, const HttpReply *reply, Error *err);
    void *context;

    /* These are set for the hooks, and for the caller afterwards. */
    unsigned tries;   /* this one included */
    bool is_in_doubt; /* an earlier try may have had its effect, or may yet */
};

/* Sends until the judge accepts a reply or ends the call, whose error then stays as it is. When
 * patience runs out, it gives the last cause as ERROR_RETRY, or ERROR_UNKNOWN if in doubt. A call
 * in doubt that ends without the judge's word, as when `authorize` fails, is ERROR_UNKNOWN too. A
 * call that fails alone gives up likewise. It honours Retry-After. `reply` holds the last one, and
 * the caller frees it whatever the result. */
MUST_CHECK bool service_call(Service *service, ServiceCall *call, HttpReply *reply, Error *err);

#endif
