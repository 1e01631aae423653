#include "source/kafka/broker/link.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"

enum {
    SYSLOG_WARNING = 4,
    CANCEL_CHECK_MS = 100,
    /* A call cannot be interrupted, so the first tries are short. */
    TRY_FIRST_MS = 250,
    TRY_MOST_MS = 8000,
    /* librdkafka says that all are down before it has tried a host's other addresses. */
    DOWN_GRACE_MS = 1500,
    SILENCE_MS_MAX = 20000,
    AIMED_TIMEOUT_MS = 5000,
    FIRST_VERSION_WITH_GOOD_SCRAM = 0x020601ff,
};

/* On any of librdkafka's threads. Failed connections come to on_fault too, and are told there. */
static void on_log(const rd_kafka_t *handle, int level, const char *facility, const char *message)
{
    const Link *link = rd_kafka_opaque(handle);
    bool warns = level <= SYSLOG_WARNING && !link->is_spoken_for && !text_equal(facility, "FAIL") &&
                 !text_equal(facility, "REQTMOUT") && !text_equal(facility, "COMMITFAIL");
    char *text = text_copy(message);

    config_hide_secrets(&link->options, text);
    log_write(warns ? LOG_WARN : LOG_DEBUG, "librdkafka: %s", text);
    free(text);
}

static bool is_refusal(rd_kafka_resp_err_t code)
{
    return code == RD_KAFKA_RESP_ERR__AUTHENTICATION || code == RD_KAFKA_RESP_ERR__SSL;
}

static void on_fault(rd_kafka_t *handle, int code, const char *reason, void *context)
{
    Link *link = context;

    (void)handle;
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
        link->is_down = true;
    } else if (!is_refusal(link->fault) || is_refusal(code)) {
        link->fault = code;
        (void)snprintf(link->fault_text, sizeof link->fault_text, "%s", reason);
        config_hide_secrets(&link->options, link->fault_text);
    }
}

bool link_open(Link *link, const ClientOptions *options, rd_kafka_conf_t *config, Error *err)
{
    char cause[ERROR_TEXT_MAX / 2];

    link->options = *options;
    rd_kafka_conf_set_opaque(config, link);
    rd_kafka_conf_set_log_cb(config, on_log);
    rd_kafka_conf_set_error_cb(config, on_fault);
    link->handle = rd_kafka_new(RD_KAFKA_CONSUMER, config, cause, sizeof cause);
    if (link->handle != NULL)
        return true;
    rd_kafka_conf_destroy(config);
    config_hide_secrets(options, cause);
    error_set(err, ERROR_USAGE, "librdkafka cannot use --source-option: %s", cause);
    return error_hint(err, "check those keys together, and that this user can read their files");
}

void link_close(Link *link)
{
    if (link->handle != NULL)
        rd_kafka_destroy_flags(link->handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    free(link->brokers.items);
    *link = (Link){0};
}

void link_serve(Link *link)
{
    (void)rd_kafka_poll(link->handle, 0);
}

bool link_check_cancel(const Link *link, Error *err)
{
    return link->options.cancel == NULL || !flag_is_raised(link->options.cancel) ||
           error_set(err, ERROR_CANCELLED, "stopped while waiting for Kafka");
}

static const char *find_cure(const Link *link)
{
    if (link->fault == RD_KAFKA_RESP_ERR__AUTHENTICATION && strstr(link->fault_text, "SCRAM") &&
        rd_kafka_version() < FIRST_VERSION_WITH_GOOD_SCRAM)
        return "check sasl.mechanism, sasl.username and sasl.password in --source-option; with "
               "Kafka 4, SCRAM needs librdkafka 2.6.1 or later, and this one is older";
    if (link->fault == RD_KAFKA_RESP_ERR__AUTHENTICATION)
        return "check sasl.mechanism, sasl.username and sasl.password in --source-option";
    if (link->fault == RD_KAFKA_RESP_ERR__SSL)
        return "check in --source-option that security.protocol is the listener's, that "
               "ssl.ca.location has the brokers' authority, and ssl.certificate.location and "
               "ssl.key.location if they ask for a certificate; --source must name them as their "
               "certificates do";
    return "check the brokers in --source; if they need TLS or SASL, give security.protocol in "
           "--source-option";
}

static bool explain_outage(Link *link, rd_kafka_resp_err_t code, Error *err)
{
    error_set(err, is_refusal(link->fault) && !link->has_answered ? ERROR_FATAL : ERROR_RETRY,
              "cannot connect to Kafka: %s",
              link->fault != RD_KAFKA_RESP_ERR_NO_ERROR ? link->fault_text
              : code == RD_KAFKA_RESP_ERR__TRANSPORT    ? "no broker answers"
                                                        : rd_kafka_err2str(code));
    return error_hint(err, "%s", find_cure(link));
}

static int compare_ids(const void *left, const void *right)
{
    int32_t a = *(const int32_t *)left;
    int32_t b = *(const int32_t *)right;

    return (a > b) - (a < b);
}

static void note_answer(Link *link, const rd_kafka_metadata_t *metadata)
{
    link->has_answered = true;
    link->is_down = false;
    link->fault = RD_KAFKA_RESP_ERR_NO_ERROR;
    link->brokers.count = 0;
    for (int i = 0; i < metadata->broker_cnt; i++)
        if (metadata->brokers[i].id >= 0)
            LIST_PUSH(&link->brokers, metadata->brokers[i].id);
    if (link->brokers.count > 0)
        qsort(link->brokers.items, link->brokers.count, sizeof(int32_t), compare_ids);
}

bool link_list(Link *link, const rd_kafka_metadata_t **out, Error *err)
{
    int64_t deadline_ms = clock_monotonic_ms() + SILENCE_MS_MAX;
    int try_ms = TRY_FIRST_MS;

    while (link_check_cancel(link, err)) {
        rd_kafka_resp_err_t code = rd_kafka_metadata(link->handle, true, NULL, out, try_ms);
        int64_t now_ms = clock_monotonic_ms();

        link_serve(link);
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
            note_answer(link, *out);
            return true;
        }
        if (code == RD_KAFKA_RESP_ERR__TIMED_OUT)
            try_ms = MIN_OF(2 * try_ms, TRY_MOST_MS);
        else if (link->is_down || is_refusal(link->fault))
            deadline_ms = MIN_OF(deadline_ms, now_ms + DOWN_GRACE_MS);
        if (now_ms >= deadline_ms)
            return explain_outage(link, code, err);
    }
    return false;
}

bool link_reach(Link *link, Error *err)
{
    const rd_kafka_metadata_t *metadata;

    if (!link_list(link, &metadata, err))
        return false;
    rd_kafka_metadata_destroy(metadata);
    return true;
}

rd_kafka_AdminOptions_t *link_aim(const Link *link, rd_kafka_admin_op_t request, size_t turn)
{
    rd_kafka_AdminOptions_t *options = rd_kafka_AdminOptions_new(link->handle, request);
    int32_t broker = link->brokers.count > 0 ? link->brokers.items[turn % link->brokers.count] : 0;

    CHECK(rd_kafka_AdminOptions_set_broker(options, broker, NULL, 0) == 0 &&
          rd_kafka_AdminOptions_set_request_timeout(options, AIMED_TIMEOUT_MS, NULL, 0) == 0);
    return options;
}

bool link_await(Link *link, rd_kafka_queue_t *queue, rd_kafka_event_t **out, Error *err)
{
    while (link_check_cancel(link, err))
        if ((*out = rd_kafka_queue_poll(queue, CANCEL_CHECK_MS)) != NULL)
            return true;
    return false;
}

void link_format_error(rd_kafka_resp_err_t code, Error *err)
{
    static const struct {
        rd_kafka_resp_err_t code;
        const char *cure;
    } lasting[] = {
        {RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED, "grant this user Read on the topic"},
        {RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED, "grant this user Read on that group"},
        {RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT,
         "give a session.timeout.ms that the brokers allow in --source-option"},
        {RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL,
         "another kind of consumer is in that group: give the pipeline another --name"},
        {RD_KAFKA_RESP_ERR_FENCED_INSTANCE_ID, "give each process its own group.instance.id"},
        {RD_KAFKA_RESP_ERR__BAD_MSG, "a batch is damaged on the broker: have its log repaired"},
        {RD_KAFKA_RESP_ERR__BAD_COMPRESSION,
         "a batch is damaged, or unpacks to more than receive.message.max.bytes, which "
         "--source-option can raise"},
        {RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED, "a batch is in a form that librdkafka cannot read"},
    };

    error_set(err, ERROR_RETRY, "%s", rd_kafka_err2str(code));
    for (size_t i = 0; i < COUNT_OF(lasting); i++) {
        if (lasting[i].code == code) {
            err->kind = ERROR_FATAL;
            error_hint(err, "%s", lasting[i].cure);
        }
    }
}

static void raise_flag(rd_kafka_t *handle, void *flag)
{
    (void)handle;
    flag_raise(flag);
}

void link_watch_queue(rd_kafka_queue_t *queue, Flag *flag)
{
    rd_kafka_queue_cb_event_enable(queue, flag != NULL ? raise_flag : NULL, flag);
}

/* librdkafka has no call for this. Giving it the login that it already has is the one way to wake
 * all its threads that neither sends a request nor drops what they have fetched. */
void link_wake(Link *link)
{
    Properties given = link->options.topics->client_options;
    const char *user = properties_get(given, "sasl.username");
    const char *password = properties_get(given, "sasl.password");

    CHECK(rd_kafka_sasl_set_credentials(link->handle, user != NULL ? user : "",
                                        password != NULL ? password : "") == NULL);
}
