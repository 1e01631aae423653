/* Makes calls of the net layer for the Python tests. Each line of input is a JSON object that names
 * its "call", and each line of output has the "value", or else the error. It logs at debug level.
 */
#include <jansson.h>
#include <signal.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/errand.h"
#include "base/log.h"
#include "base/text.h"
#include "base/thread.h"
#include "net/aws/credentials.h"
#include "net/aws/key_source.h"
#include "net/aws/settings.h"
#include "net/service.h"

enum {
    PROBE_POLL_MS = 10
};

typedef struct {
    Arena arena;
    json_t *request;
    json_t *value;
    Patience patience;
    HttpClient *client;
    Service *service;
    AwsCredentials *credentials;
    HttpReply reply;
} Shell;

typedef bool Call(Shell *shell, Error *err);

static const char *text(const Shell *shell, const char *key)
{
    return json_string_value(json_object_get(shell->request, key));
}

static int64_t number(const Shell *shell, const char *key)
{
    return json_integer_value(json_object_get(shell->request, key));
}

static HttpRequest http_request(const Shell *shell)
{
    json_t *headers = json_object_get(shell->request, "headers");
    HttpRequest request = {
        .method = text(shell, "method"),
        .url = text(shell, "url"),
        .body = slice_of_text(text(shell, "body") != NULL ? text(shell, "body") : ""),
        .reply_bytes_max = (size_t)number(shell, "reply_bytes_max"),
        .silence_ms = number(shell, "silence_ms"),
    };

    for (void *at = json_object_iter(headers); at != NULL; at = json_object_iter_next(headers, at))
        http_set_header(&request, json_object_iter_key(at),
                        json_string_value(json_object_iter_value(at)));
    return request;
}

static bool call_sign(Shell *shell, Error *err)
{
    HttpRequest request = http_request(shell);
    AwsKeys keys = {text(shell, "id"), text(shell, "secret"), text(shell, "token"), 0};
    AwsScope scope = {text(shell, "region"), text(shell, "service"), text(shell, "body_hash"),
                      number(shell, "now_ms")};

    if (!aws_sign(&request, &keys, &scope, &shell->arena, err))
        return false;
    shell->value = json_object();
    for (size_t i = 0; i < request.header_count; i++)
        json_object_set_new(shell->value, request.headers[i].key,
                            json_string(request.headers[i].value));
    return true;
}

static bool give_reply(Shell *shell, const ServiceCall *call)
{
    shell->value =
        json_pack("{si ss ss? si sb}", "status", shell->reply.status, "body",
                  buffer_text(&shell->reply.body), "etag", http_reply_header(&shell->reply, "ETag"),
                  "tries", (int)call->tries, "is_in_doubt", call->is_in_doubt);
    return true;
}

static bool call_send(Shell *shell, Error *err)
{
    HttpRequest request = http_request(shell);

    return http_send(shell->client, &request, NULL, NULL, &shell->reply, err) &&
           give_reply(shell, &(ServiceCall){.tries = 1});
}

/* 429 did nothing, and a 5xx may have. */
static bool judge(ServiceCall *call, const HttpReply *reply, Error *err)
{
    ErrorKind kind = reply->status == 429 ? ERROR_RETRY : ERROR_CONFLICT;

    (void)call;
    return reply->status == 200 ||
           error_set(err, reply->status >= 500 ? ERROR_UNKNOWN : kind, "status %d", reply->status);
}

static ServiceCall service_call_of(const Shell *shell)
{
    return (ServiceCall){.request = http_request(shell),
                         .is_read = text_equal(text(shell, "method"), "GET"),
                         .judge = judge};
}

static bool call_serve(Shell *shell, Error *err)
{
    ServiceCall call = service_call_of(shell);

    return service_call(shell->service, &call, &shell->reply, err) && give_reply(shell, &call);
}

static void *serve_one(void *argument)
{
    const Shell *shell = argument;
    ServiceCall call = service_call_of(shell);
    HttpReply reply = {0};
    Error err;

    CHECK(service_call(shell->service, &call, &reply, &err));
    http_reply_free(&reply);
    return NULL;
}

static bool call_serve_many(Shell *shell, Error *err)
{
    size_t count = (size_t)number(shell, "count");
    Thread *threads = ARENA_ARRAY(&shell->arena, Thread, count);

    (void)err;
    for (size_t i = 0; i < count; i++)
        threads[i] = thread_start("caller", serve_one, shell);
    for (size_t i = 0; i < count; i++)
        thread_join(threads[i]);
    return true;
}

typedef struct {
    Shell *shell;
    atomic_bool is_done;
} Prober;

static bool probe(void *argument)
{
    const Shell *shell = argument;
    ServiceCall call = {.request = {.method = "GET", .url = text(shell, "probe_url")},
                        .is_read = true,
                        .judge = judge};
    HttpReply reply = {0};
    Error err;
    bool ok = service_call(shell->service, &call, &reply, &err);

    http_reply_free(&reply);
    return ok;
}

static void *run_probes(void *argument)
{
    Prober *prober = argument;
    Errand errand = {.is_impatient = true};

    errand_switch(&errand);
    while (!atomic_load(&prober->is_done)) {
        patience_run_probe(&prober->shell->patience, probe, prober->shell);
        clock_sleep_ms(PROBE_POLL_MS);
    }
    errand_switch(NULL);
    return NULL;
}

/* Makes the call twice on one errand, and reports the second outcome. */
static bool call_serve_probed(Shell *shell, Error *err)
{
    Prober prober = {.shell = shell};
    atomic_bool is_hopeless = false;
    Errand errand = errand_within(&is_hopeless);
    Thread thread = thread_start("prober", run_probes, &prober);
    ServiceCall first = service_call_of(shell);

    shell->patience.suspicion_ms = number(shell, "suspicion_ms");
    errand_switch(&errand);
    bool has_failed = !service_call(shell->service, &first, &shell->reply, err);
    bool ok = call_serve(shell, err);

    errand_switch(NULL);
    atomic_store(&prober.is_done, true);
    thread_join(thread);
    CHECK(has_failed != ok);
    return ok || error_wrap(err, "%s", err->is_lasting ? "lasting" : "passing");
}

static bool call_patience(Shell *shell, Error *err)
{
    (void)err;
    shell->patience.limit_ms = number(shell, "limit_ms");
    patience_renew(&shell->patience);
    return true;
}

static bool call_keys(Shell *shell, Error *err)
{
    AwsKeys keys;

    if (!aws_credentials_get(shell->credentials, &shell->arena, &keys, err))
        return false;
    shell->value = json_pack("{ss ss ss? sI ss}", "id", keys.id, "secret", keys.secret, "token",
                             keys.token, "expires_ms", (json_int_t)keys.expires_ms, "origin",
                             aws_credentials_origin(shell->credentials, &shell->arena));
    return true;
}

/* As if a server had answered the present keys with that code. */
static bool call_refuse(Shell *shell, Error *err)
{
    AwsKeys keys;

    return aws_credentials_get(shell->credentials, &shell->arena, &keys, err) &&
           !aws_credentials_explain(shell->credentials, &keys, text(shell, "code"), "",
                                    &shell->reply, err);
}

/* It calls no server, so it is safe for AWS's real addresses. */
static bool call_source(Shell *shell, Error *err)
{
    AwsSource source;

    if (!aws_source_choose(text(shell, "region"), &shell->arena, &source, err))
        return false;
    shell->value = json_array();
    for (const AwsSource *at = &source; at != NULL; at = at->caller)
        json_array_append_new(shell->value, json_pack("{ss ss? ss?}", "origin", at->origin, "url",
                                                      at->url, "region", at->region));
    return true;
}

static bool call_settings(Shell *shell, Error *err)
{
    const char *region;
    const char *endpoint;

    if (!aws_region(NULL, &shell->arena, &region, err) ||
        !aws_endpoint(NULL, text(shell, "service"), &shell->arena, &endpoint, err))
        return false;
    shell->value = json_pack("[s? s?]", region, endpoint);
    return true;
}

static json_t *answer(Shell *shell)
{
    static const struct {
        const char *name;
        Call *call;
    } calls[] = {
        {"sign", call_sign},         {"send", call_send},
        {"serve", call_serve},       {"serve_many", call_serve_many},
        {"patience", call_patience}, {"keys", call_keys},
        {"refuse", call_refuse},     {"source", call_source},
        {"settings", call_settings}, {"serve_probed", call_serve_probed},
    };
    static const char *const kinds[] = {
        [ERROR_FATAL] = "fatal",     [ERROR_USAGE] = "usage",         [ERROR_DECISION] = "decision",
        [ERROR_RETRY] = "retry",     [ERROR_NOT_FOUND] = "not found", [ERROR_CONFLICT] = "conflict",
        [ERROR_UNKNOWN] = "unknown", [ERROR_CANCELLED] = "cancelled", [ERROR_GAP] = "gap",
    };
    size_t at = 0;
    Error err;

    while (at < COUNT_OF(calls) && !text_equal(calls[at].name, text(shell, "call")))
        at++;
    CHECK(at < COUNT_OF(calls));
    shell->value = NULL;
    if (calls[at].call(shell, &err))
        return json_pack("{so?}", "value", shell->value);
    return json_pack("{ss ss ss}", "kind", kinds[err.kind], "message", err.message, "hint",
                     err.hint);
}

int main(void)
{
    Shell shell = {.client = http_client_create()};
    char *line = NULL;
    size_t capacity = 0;

    CHECK(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    log_configure(LOG_DEBUG, LOG_FORMAT_TEXT);
    shell.service = service_create("the service", "check the service", &shell.patience);
    shell.credentials = aws_credentials_of_chain(NULL, &shell.patience);
    while (getline(&line, &capacity, stdin) > 0) {
        shell.request = memory_require(json_loads(line, 0, NULL));
        json_t *result = answer(&shell);

        CHECK(json_dumpf(result, stdout, 0) == 0 && puts("") >= 0 && fflush(stdout) == 0);
        json_decref(result);
        json_decref(shell.request);
        arena_reset(&shell.arena);
    }
    free(line);
    aws_credentials_free(shell.credentials);
    service_free(shell.service);
    http_client_free(shell.client);
    http_reply_free(&shell.reply);
    arena_free(&shell.arena);
    return 0;
}
