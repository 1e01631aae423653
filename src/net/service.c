#include "net/service.h"

#include <curl/curl.h>
#include <inttypes.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "base/thread.h"

enum {
    RETRY_FIRST_MS = 40,
    RETRY_MOST_MS = 5000,
    RETRY_AFTER_MOST_S = 30,
    SLEEP_STEP_MS = 100,
    PROOF_WAIT_MS = 3000, /* the least pause of a call that waits for a probe */
    WARN_AFTER_FAILURES_MS = 2000,
    WARN_AFTER_SILENCE_MS = 15 * 1000, /* a large commit may simply take a few seconds */
    WARN_INTERVAL_MS = 30 * 1000,
};

struct Service {
    char *name;
    char *hint;
    Patience *patience;
    Patience endless;
    HttpClient *client;
    atomic_bool has_answered;

    /* An outage lasts from a warning until a call is answered and no other is in trouble. */
    Mutex mutex;
    bool is_out;
    size_t troubled_calls;
    int64_t out_since_ms;
    int64_t warned_ms;
};

/* One call's dealings with the service. */
typedef struct {
    Service *service;
    ServiceCall *call;
    Error cause; /* of the last failure */
    bool has_failed;
    bool is_troubled; /* it counts in `troubled_calls` */
    int64_t trouble_since_ms;
    int64_t earlier_trouble_ms; /* when this try began */
    int64_t silent_ms;          /* of this try */
    int64_t suspected_ms;       /* when it first asked for a probe; 0 if it has not */
    bool is_last_try;           /* the service has been shown to serve others */
} Effort;

typedef enum {
    TRY_ACCEPTED,
    TRY_REFUSED, /* by the judge */
    TRY_BROKEN,  /* for good, and with no word from the judge */
    TRY_AGAIN,
} TryOutcome;

Service *service_create(const char *name, const char *hint, Patience *patience)
{
    Service *service = NEW(Service);

    service->name = text_copy(name);
    service->hint = text_copy(hint != NULL ? hint : "");
    service->patience = patience != NULL ? patience : &service->endless;
    service->client = http_client_create();
    mutex_init(&service->mutex);
    return service;
}

void service_free(Service *service)
{
    if (service == NULL)
        return;
    http_client_free(service->client);
    mutex_destroy(&service->mutex);
    free(service->name);
    free(service->hint);
    free(service);
}

/* Gives what a call that gives up for this cause is to say. */
static Error note_outage(const Service *service, const Error *cause)
{
    Error outage = *cause;

    error_format_context(&outage, "gave up on %s", service->name);
    patience_note_outage(service->patience, &outage);
    return outage;
}

static void note_trouble(Effort *effort, int64_t trouble_ms, const Error *cause)
{
    Service *service = effort->service;

    mutex_lock(&service->mutex);
    int64_t now_ms = clock_monotonic_ms();

    if (!effort->is_troubled)
        service->troubled_calls++;
    effort->is_troubled = true;
    if (!service->is_out || now_ms - service->warned_ms >= WARN_INTERVAL_MS) {
        Error warning = *cause;

        if (!service->is_out)
            service->out_since_ms = now_ms - trouble_ms;
        service->is_out = true;
        service->warned_ms = now_ms;
        note_outage(service, cause);
        error_format_context(&warning, "%s has been failing for %" PRId64 " s; trying again",
                             service->name, (now_ms - service->out_since_ms) / 1000);
        log_error(LOG_WARN, &warning);
    }
    mutex_unlock(&service->mutex);
}

static void note_end(const Effort *effort, TryOutcome outcome)
{
    Service *service = effort->service;
    bool is_answered = outcome == TRY_ACCEPTED || outcome == TRY_REFUSED;

    mutex_lock(&service->mutex);
    if (effort->is_troubled)
        service->troubled_calls--;
    if (service->is_out && is_answered && service->troubled_calls == 0) {
        service->is_out = false;
        log_info("%s answers again, after %" PRId64 " s", service->name,
                 (clock_monotonic_ms() - service->out_since_ms) / 1000);
    }
    mutex_unlock(&service->mutex);
}

static bool allows(const Effort *effort, int64_t trouble_ms)
{
    return patience_allows(effort->service->patience, trouble_ms, effort->service->has_answered);
}

/* The time in which bytes move is no trouble, so that a long upload can outlast an early fault. */
static bool may_wait(void *context, int64_t silent_ms)
{
    Effort *effort = context;
    int64_t trouble_ms = effort->earlier_trouble_ms + silent_ms;

    effort->silent_ms = silent_ms;
    if (silent_ms >= WARN_AFTER_SILENCE_MS) {
        Error cause;

        error_format(&cause, ERROR_RETRY, "a request has had no answer");
        error_format_hint(&cause, "%s", effort->service->hint);
        note_trouble(effort, trouble_ms, &cause);
    }
    if (effort->is_last_try && patience_suspects(effort->service->patience, silent_ms))
        return false;
    return allows(effort, trouble_ms);
}

static bool is_passing(const Error *err)
{
    return err->kind == ERROR_RETRY || err->kind == ERROR_UNKNOWN;
}

static TryOutcome exchange(Effort *effort, const HttpRequest *request, HttpReply *reply, Error *err)
{
    ServiceCall *call = effort->call;
    bool has_reply = http_send(effort->service->client, request, may_wait, effort, reply, err);

    if (has_reply) {
        effort->service->has_answered = true;
        if (call->judge(call, reply, err))
            return TRY_ACCEPTED;
    }
    /* A success that was too large to read has had its effect too. */
    if (!call->is_read && (err->kind == ERROR_UNKNOWN || (!has_reply && reply->status / 100 == 2)))
        call->is_in_doubt = true;
    if (is_passing(err))
        return TRY_AGAIN;
    return has_reply ? TRY_REFUSED : TRY_BROKEN;
}

static TryOutcome try_once(Effort *effort, HttpReply *reply, Error *err)
{
    ServiceCall *call = effort->call;
    HttpRequest request = call->request;
    Arena arena = {0};
    TryOutcome outcome;

    call->tries++;
    effort->silent_ms = 0;
    if (call->authorize == NULL || call->authorize(call, &request, &arena, err))
        outcome = exchange(effort, &request, reply, err);
    else
        outcome = is_passing(err) ? TRY_AGAIN : TRY_BROKEN;
    arena_free(&arena);
    return outcome;
}

/* Retry-After holds seconds or a date. */
static int64_t asked_wait_ms(const HttpReply *reply)
{
    const char *text = reply->status != 0 ? http_reply_header(reply, "Retry-After") : NULL;
    int64_t seconds = 0;

    if (text != NULL && !text_to_int64(text, &seconds))
        seconds = (int64_t)curl_getdate(text, NULL) - clock_wall_us() / 1000000;
    return MAX_OF(0, MIN_OF(seconds, RETRY_AFTER_MOST_S)) * 1000;
}

/* Whether the call has failed for long, and the service has been well since. Until that is known,
 * it puts off the next try, which may hang for long. */
static bool fails_alone(Effort *effort, int64_t now_ms, int64_t *until_ms)
{
    Patience *patience = effort->service->patience;

    if (!patience_suspects(patience, effort->earlier_trouble_ms))
        return false;
    if (effort->suspected_ms == 0) {
        effort->suspected_ms = now_ms;
        *until_ms = MAX_OF(*until_ms, now_ms + PROOF_WAIT_MS);
    }
    return patience_seek_proof(patience, effort->suspected_ms);
}

/* Returns whether there is to be another try. */
static bool back_off(Effort *effort, const HttpReply *reply)
{
    int64_t now_ms = clock_monotonic_ms();
    int64_t asked_until_ms = now_ms + asked_wait_ms(reply);
    int64_t until_ms =
        asked_until_ms + random_backoff_ms(effort->call->tries, RETRY_FIRST_MS, RETRY_MOST_MS);

    if (!effort->has_failed)
        effort->trouble_since_ms = now_ms - effort->silent_ms;
    effort->has_failed = true;
    if (effort->is_last_try || !errand_allows_retry(until_ms - effort->trouble_since_ms))
        return false;
    for (;; now_ms = clock_monotonic_ms()) {
        effort->earlier_trouble_ms = now_ms - effort->trouble_since_ms;
        if (!allows(effort, effort->earlier_trouble_ms))
            return false;
        if (effort->earlier_trouble_ms >= WARN_AFTER_FAILURES_MS)
            note_trouble(effort, effort->earlier_trouble_ms, &effort->cause);
        effort->is_last_try = now_ms >= asked_until_ms && fails_alone(effort, now_ms, &until_ms);
        if (effort->is_last_try || now_ms >= until_ms)
            return true;
        clock_sleep_ms(MIN_OF(until_ms - now_ms, SLEEP_STEP_MS));
    }
}

/* A call that was never tried tells of the outage that others met, of whichever service. */
static void give_up(const Effort *effort, Error *err)
{
    Service *service = effort->service;

    if (effort->has_failed) {
        *err = note_outage(service, &effort->cause);
    } else if (!patience_recall_outage(service->patience, err)) {
        error_format(err, ERROR_RETRY, "%s was not called, as we have given up on an outage",
                     service->name);
    }
    if (effort->is_last_try || errand_is_impatient())
        errand_lose_hope();
    err->kind = ERROR_RETRY;
    err->is_lasting = effort->is_last_try || errand_is_hopeless();
}

bool service_call(Service *service, ServiceCall *call, HttpReply *reply, Error *err)
{
    Effort effort = {.service = service, .call = call};
    TryOutcome outcome = TRY_AGAIN;

    call->tries = 0;
    call->is_in_doubt = false;
    reply->status = 0;
    for (bool goes_on = allows(&effort, 0); goes_on; goes_on = back_off(&effort, reply)) {
        outcome = try_once(&effort, reply, err);
        if (outcome != TRY_AGAIN)
            break;
        effort.cause = *err;
        if (effort.cause.hint[0] == '\0')
            error_format_hint(&effort.cause, "%s", service->hint);
        log_debug("try %u of a call to %s failed: %s", call->tries, service->name, err->message);
    }
    note_end(&effort, outcome);
    if (outcome == TRY_AGAIN)
        give_up(&effort, err);
    if (call->is_in_doubt && (outcome == TRY_AGAIN || outcome == TRY_BROKEN))
        err->kind = ERROR_UNKNOWN;
    return outcome == TRY_ACCEPTED;
}
