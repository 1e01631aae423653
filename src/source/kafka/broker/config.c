#include "source/kafka/broker/config.h"

#include "base/suggest.h"
#include "base/text.h"

#define SCHEME "kafka://"
#define HOST_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define TOPIC_PREFIX "topic." /* librdkafka allows it before a topic's keys */

#define USE_SOURCE "give the brokers in --source"
#define USE_MEMORY "walberg sizes its queues by --memory"
#define OFFSETS_IN_LAKE \
    "walberg keeps offsets in the lake, and commits them to the group after that"
#define OWN_DEAL "walberg deals whole topics by itself"
#define NEEDED "walberg needs it as it is"

enum {
    PORT_MAX = 65535,
    SHOWN_DISTANCE_MAX = 3, /* a word this close to a key is no secret */
};

static const Property common_defaults[] = {
    {"client.id", "walberg"},
    {"client.software.name", "walberg"},
    {"client.software.version", WALBERG_VERSION},
    {"socket.keepalive.enable", "true"},
    {"socket.nagle.disable", "true"},
    {"reconnect.backoff.ms", "20"},
    {"reconnect.backoff.max.ms", "1000"},
    {"log.thread.name", "false"},
};

static const Property promises[] = {
    {"allow.auto.create.topics", "false"},
    {"auto.offset.reset", "error"},
    {"enable.auto.commit", "false"},
    {"enable.auto.offset.store", "false"},
    {"enable.partition.eof", "true"},
    {"isolation.level", "read_committed"},
    {"partition.assignment.strategy", "range"},
};

/* Each with its cure. */
static const Property reserved_keys[] = {
    {"bootstrap.servers", USE_SOURCE},
    {"metadata.broker.list", USE_SOURCE},
    {"group.id", "the group is the pipeline, so give it as --name"},
    {"group.protocol", OWN_DEAL},
    {"group.protocol.type", OWN_DEAL},
    {"partition.assignment.strategy", OWN_DEAL},
    {"auto.offset.reset", "use --start-position and --on-gap"},
    {"enable.auto.commit", OFFSETS_IN_LAKE},
    {"auto.commit.enable", OFFSETS_IN_LAKE},
    {"enable.auto.offset.store", OFFSETS_IN_LAKE},
    {"offset.store.method", OFFSETS_IN_LAKE},
    {"isolation.level", "walberg reads only what producers have committed"},
    {"allow.auto.create.topics", "walberg never creates a topic"},
    {"topic.blacklist", "choose the topics with --topics"},
    {"queued.min.messages", USE_MEMORY},
    {"queued.max.messages.kbytes", USE_MEMORY},
    {"enable.partition.eof", NEEDED},
    {"enabled_events", NEEDED},
    {"log.queue", NEEDED},
};

static const char *const secret_keys[] = {"*password", "*secret", "*passphrase", "*.pem",
                                          "sasl.oauthbearer.config"};

/* What follows host[:port], or NULL. */
static const char *skip_broker(const char *text)
{
    const char *end = text + strspn(text, HOST_LETTERS);

    if (*text == '[') {
        end = text + 1 + strspn(text + 1, HOST_LETTERS ":%");
        if (*end++ != ']')
            return NULL;
    }
    if (end == text || *end != ':')
        return end == text ? NULL : end;
    size_t digits = strspn(++end, "0123456789");
    long port = digits == 0 ? 0 : strtol(end, NULL, 10);

    return port > 0 && port <= PORT_MAX ? end + digits : NULL;
}

static bool set_brokers(rd_kafka_conf_t *config, const char *address, Error *err)
{
    const char *start = text_starts_with(address, SCHEME) ? address + strlen(SCHEME) : "";
    const char *end = skip_broker(start);

    while (end != NULL && *end == ',')
        end = skip_broker(end + 1);
    if (end == NULL || (*end != '\0' && !text_equal(end, "/"))) {
        error_set(err, ERROR_USAGE, "--source is not a list of brokers");
        return error_hint(err, "write " SCHEME "host:port[,host:port...]; topics go in --topics, "
                               "and a login in --source-option");
    }
    char *brokers = text_format("%.*s", (int)(end - start), start);

    config_set(config, "bootstrap.servers", brokers);
    free(brokers);
    return true;
}

static bool refuse_unknown(const char *key, size_t number, Error *err)
{
    Suggestion suggestion = suggestion_for(key);
    rd_kafka_conf_t *config = rd_kafka_conf_new();
    /* A dump has only the keys that have a value. */
    static const char *const unset[] = {
        "sasl.username",    "sasl.password",    "sasl.mechanism",           "ssl.ca.location",
        "ssl.key.location", "ssl.key.password", "ssl.certificate.location", "group.instance.id"};
    size_t count;
    const char **dump = rd_kafka_conf_dump(config, &count);

    for (size_t i = 0; i < COUNT_OF(unset); i++)
        suggestion_offer(&suggestion, unset[i]);
    for (size_t i = 0; i < count; i += 2)
        suggestion_offer(&suggestion, dump[i]);
    suggestion_format(&suggestion, "key",
                      "the keys are librdkafka's, some of which differ from the Java client's",
                      err);
    if (suggestion.distance > SHOWN_DISTANCE_MAX && strchr(key, '.') == NULL) {
        Error shown = *err;

        error_set(err, ERROR_USAGE, "key number %zu is unknown (not shown, as it may be a secret)",
                  number);
        error_hint(err, "%s", shown.hint);
    }
    rd_kafka_conf_dump_free(dump, count);
    rd_kafka_conf_destroy(config);
    return false;
}

static const char *find_reserved(const char *key)
{
    Properties reserved = {reserved_keys, COUNT_OF(reserved_keys)};
    const char *cure = properties_get(reserved, key);

    return cure == NULL && text_starts_with(key, TOPIC_PREFIX)
               ? properties_get(reserved, key + strlen(TOPIC_PREFIX))
               : cure;
}

static bool set_given(rd_kafka_conf_t *config, Property given, size_t number, Error *err)
{
    const char *cure = find_reserved(given.key);
    char cause[ERROR_TEXT_MAX];

    if (cure != NULL) {
        error_set(err, ERROR_USAGE, "%s cannot be set", given.key);
        return error_hint(err, "leave it out: %s", cure);
    }
    rd_kafka_conf_res_t result =
        rd_kafka_conf_set(config, given.key, given.value, cause, sizeof cause);

    if (result == RD_KAFKA_CONF_OK)
        return true;
    if (result == RD_KAFKA_CONF_UNKNOWN)
        return refuse_unknown(given.key, number, err);
    error_set(err, ERROR_USAGE, "librdkafka does not take that value for %s", given.key);
    /* It quotes a value, or a part of one, where it has no better advice. */
    return error_hint(err, "%s",
                      strstr(cause, "alue \"") == NULL
                          ? cause
                          : "librdkafka's CONFIGURATION.md lists the values of each key");
}

static void set_all(rd_kafka_conf_t *config, const Property *items, size_t count)
{
    for (size_t i = 0; i < count; i++)
        config_set(config, items[i].key, items[i].value);
}

bool config_make(const ClientOptions *options, Properties defaults, rd_kafka_conf_t **out,
                 Error *err)
{
    Properties given = options->topics->client_options;
    rd_kafka_conf_t *config = memory_require(rd_kafka_conf_new());
    bool ok = set_brokers(config, options->address, err);

    set_all(config, common_defaults, COUNT_OF(common_defaults));
    set_all(config, defaults.items, defaults.count);
    for (size_t i = 0; ok && i < given.count; i++)
        ok = set_given(config, given.items[i], i + 1, err) || error_wrap(err, "--source-option");
    set_all(config, promises, COUNT_OF(promises));
    if (!ok)
        rd_kafka_conf_destroy(config);
    *out = ok ? config : NULL;
    return ok;
}

void config_set(rd_kafka_conf_t *config, const char *key, const char *value)
{
    CHECK(rd_kafka_conf_set(config, key, value, NULL, 0) == RD_KAFKA_CONF_OK);
}

int64_t config_get_number(const rd_kafka_conf_t *config, const char *key)
{
    char text[32];
    size_t size = sizeof text;
    int64_t number;

    CHECK(rd_kafka_conf_get(config, key, text, &size) == RD_KAFKA_CONF_OK &&
          text_to_int64(text, &number));
    return number;
}

static bool is_secret(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(secret_keys); i++)
        if (text_matches(secret_keys[i], key))
            return true;
    return false;
}

void config_hide_secrets(const ClientOptions *options, char *text)
{
    Properties given = options->topics->client_options;

    for (size_t i = 0; i < given.count; i++) {
        const char *secret = given.items[i].value;
        size_t length = strlen(secret);

        if (length == 0 || !is_secret(given.items[i].key))
            continue;
        for (char *at = strstr(text, secret); at != NULL; at = strstr(at + length, secret))
            memset(at, '*', length);
    }
}
