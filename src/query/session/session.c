#include <stdio.h>
#include <strings.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "query/session/requests.h"

#define LONG_MESSAGE_MAX (16 * MIB)
#define SHORT_MESSAGE_MAX ((size_t)10000)

void session_begin_statement(Session *session)
{
    int64_t limit_ms = settings_get(session->settings, "statement_timeout")->number;

    session->interrupt.deadline_ms = limit_ms > 0 ? clock_monotonic_ms() + limit_ms : 0;
    transaction_enter(session);
}

void session_warn(Session *session, const char *state, const char *format, ...)
{
    char message[ERROR_TEXT_MAX];
    va_list arguments;
    SqlError warning;

    if (text_equal(settings_get(session->settings, "client_min_messages")->text, "error"))
        return;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sql_error_format(&warning, state, "%s", message);
    message_report(&session->output, "WARNING", &warning, NULL);
}

bool session_flush(Session *session, const Interrupt *interrupt, SqlError *err)
{
    const Outlet *outlet = &session->options.outlet;

    if (session->output.size > 0 &&
        !outlet->drain(outlet->context, &session->output, interrupt, err))
        return false;
    /* One large row must not cost its room for as long as the session lasts. */
    if (interrupt == NULL && session->output.capacity > 4 * OUTPUT_BATCH_BYTES)
        buffer_free(&session->output);
    return true;
}

bool check_utf8(Slice bytes, SqlError *err)
{
    if (bytes.size > 0 && memchr(bytes.data, 0, bytes.size) != NULL)
        return sql_fail(err, SQLSTATE_BAD_CHARACTER,
                        "invalid byte sequence for encoding \"UTF8\": 0x00");
    return text_is_utf8(bytes) ||
           sql_fail(err, SQLSTATE_BAD_CHARACTER, "invalid byte sequence for encoding \"UTF8\"");
}

static bool preset(Session *session, SqlError *err)
{
    const Service *service = session->service;
    Settings *settings = session->settings;
    char limit[32];

    (void)snprintf(limit, sizeof limit, "%lld", (long long)service->config->connections_max);
    settings_preset(settings, "max_connections", (SettingValue){.text = limit});
    settings_preset(settings, "session_authorization",
                    (SettingValue){.text = session->options.user});
    settings_preset(settings, "walberg.as_of", service->as_of);
    return settings_set(settings, "statement_timeout", "0", SCOPE_DEFAULT, err);
}

/* walberg.as_of is read last, in the time zone that the others have set. */
static bool set_defaults(Session *session, Properties given, SqlError *err)
{
    for (int is_last = 0; is_last <= 1; is_last++) {
        for (size_t i = 0; i < given.count; i++) {
            const Property *setting = &given.items[i];

            if ((strcasecmp(setting->key, "walberg.as_of") == 0) == is_last &&
                !settings_set(session->settings, setting->key, setting->value, SCOPE_DEFAULT, err))
                return false;
        }
    }
    return true;
}

bool session_start(Service *service, const SessionOptions *options, Properties settings,
                   Session **out, SqlError *err)
{
    Session *session = NEW(Session);

    session->service = service;
    session->options = *options;
    session->interrupt.cancel = options->cancel;
    session->statement_start_us = clock_wall_us();
    session->settings = settings_create(session);
    bool ok = preset(session, err);

    session_begin_statement(session);
    if (!ok || !set_defaults(session, settings, err)) {
        session_end(session);
        return false;
    }
    transaction_leave(session);
    *out = session;
    return true;
}

static bool say_ready(Session *session, SqlError *err)
{
    static const char statuses[] = {
        [TRANSACTION_NONE] = 'I', [TRANSACTION_BLOCK] = 'T', [TRANSACTION_FAILED] = 'E'};

    transaction_leave(session);
    settings_report(session->settings, &session->output);
    size_t start = message_begin(&session->output, 'Z');

    buffer_append_byte(&session->output, (uint8_t)statuses[session->transaction.status]);
    message_end(&session->output, start);
    session->is_skipping = false;
    session->is_ready = true;
    return session_flush(session, NULL, err);
}

bool session_greet(Session *session, uint32_t cancel_secret, SqlError *err)
{
    settings_report(session->settings, &session->output);
    size_t start = message_begin(&session->output, 'K');

    message_u32(&session->output, (uint32_t)session->options.process_id);
    message_u32(&session->output, cancel_secret);
    message_end(&session->output, start);
    return say_ready(session, err);
}

static bool handle_function_call(Request *request, SqlError *err)
{
    (void)request;
    return sql_fail(err, SQLSTATE_NOT_SUPPORTED, "walberg does not support fast-path calls");
}

typedef enum {
    THEN_GO_ON,
    THEN_FLUSH,
    THEN_SAY_READY,
} Sequel;

typedef struct {
    uint8_t kind;
    size_t size_max;
    RequestHandler *handle; /* may be NULL */
    Sequel sequel;
} MessageRule;

static const MessageRule message_rules[] = {
    {'Q', LONG_MESSAGE_MAX, handle_query, THEN_SAY_READY},
    {'P', LONG_MESSAGE_MAX, handle_parse, THEN_GO_ON},
    {'B', LONG_MESSAGE_MAX, handle_bind, THEN_GO_ON},
    {'D', SHORT_MESSAGE_MAX, handle_describe, THEN_GO_ON},
    {'E', SHORT_MESSAGE_MAX, handle_execute, THEN_GO_ON},
    {'C', SHORT_MESSAGE_MAX, handle_close, THEN_GO_ON},
    {'S', SHORT_MESSAGE_MAX, NULL, THEN_SAY_READY},
    {'H', SHORT_MESSAGE_MAX, NULL, THEN_FLUSH},
    {'F', LONG_MESSAGE_MAX, handle_function_call, THEN_SAY_READY},
    /* The protocol lets a client go on with a COPY FROM that has been refused. */
    {'d', LONG_MESSAGE_MAX, NULL, THEN_GO_ON},
    {'c', SHORT_MESSAGE_MAX, NULL, THEN_GO_ON},
    {'f', SHORT_MESSAGE_MAX, NULL, THEN_GO_ON},
};

static const MessageRule *message_rule(uint8_t kind)
{
    for (size_t i = 0; i < COUNT_OF(message_rules); i++)
        if (message_rules[i].kind == kind)
            return &message_rules[i];
    return NULL;
}

size_t session_message_max(uint8_t kind)
{
    const MessageRule *rule = message_rule(kind);

    return rule != NULL ? rule->size_max : 0;
}

static bool is_ending(const Session *session)
{
    return session->options.is_ending != NULL && atomic_load(session->options.is_ending);
}

static void report(Session *session, const SqlError *err, const char *query)
{
    if (session->options.logs_faults &&
        (text_starts_with(err->state, "XX") || text_starts_with(err->state, "58")))
        log_warn("a query of %s failed: %s", session->options.user, err->error.message);
    message_report(&session->output, "ERROR", err, query);
    transaction_fail(session);
    session->is_skipping = true;
}

static bool run_handler(Session *session, RequestHandler *handle, Slice body, SqlError *err)
{
    Request request = {.session = session, .body = reader_over(body)};

    session->statement_start_us = clock_wall_us();
    session_begin_statement(session);
    bool ok = handle(&request, err);
    bool goes_on = ok || !is_ending(session);

    if (!ok && goes_on)
        report(session, err, request.query);
    arena_free(&request.arena);
    return goes_on;
}

bool session_handle(Session *session, uint8_t kind, Slice body, SqlError *err)
{
    const MessageRule *rule = message_rule(kind);

    CHECK(rule != NULL);
    if (session->is_skipping && kind != 'S')
        return true;
    session->is_ready = false;
    if (rule->handle != NULL && !run_handler(session, rule->handle, body, err))
        return false;
    if (rule->sequel == THEN_SAY_READY)
        return say_ready(session, err);
    if (rule->sequel == THEN_FLUSH)
        transaction_move_on(session);
    if (rule->sequel == THEN_FLUSH || session->is_skipping ||
        session->output.size >= OUTPUT_BATCH_BYTES)
        return session_flush(session, NULL, err);
    return true;
}

int64_t session_idle_limit_ms(const Session *session, SqlError *expiry)
{
    bool is_within = session->transaction.status != TRANSACTION_NONE;
    const char *name = is_within ? "idle_in_transaction_session_timeout" : "idle_session_timeout";
    int64_t limit_ms = session->is_ready ? settings_get(session->settings, name)->number : 0;

    if (limit_ms > 0)
        sql_error_format(expiry, is_within ? SQLSTATE_IDLE_IN_TRANSACTION : SQLSTATE_IDLE_SESSION,
                         "terminating connection due to %s timeout",
                         is_within ? "idle-in-transaction" : "idle-session");
    return limit_ms;
}

Buffer *session_output(Session *session)
{
    return &session->output;
}

void session_end(Session *session)
{
    if (session == NULL)
        return;
    transaction_roll_back(session);
    portals_close_from(session, 0);
    prepared_remove_named(session);
    prepared_remove(session, "");
    settings_free(session->settings);
    free(session->transaction.savepoints.items);
    free(session->portals.list.items);
    free(session->prepared.list.items);
    buffer_free(&session->output);
    free(session);
}
