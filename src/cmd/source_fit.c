#include "cmd/source_fit.h"

#include "base/text.h"

#define KAFKA_SCHEME "kafka://"

static OptionFit kind_of(const char *source)
{
    if (text_starts_with(source, KAFKA_SCHEME))
        return FITS_KAFKA;
    return text_starts_with(source, "mysql://") || text_starts_with(source, "mariadb://")
               ? FITS_MYSQL
               : FITS_POSTGRES;
}

static bool refuse(const Option *option, OptionFit source, Error *err)
{
    if (option->fit == FITS_KAFKA) {
        error_set(err, ERROR_USAGE, "--%s is for Kafka, but the source is a database",
                  option->name);
        return error_hint(err, "leave it out, or write --source as " KAFKA_SCHEME "host:port");
    }
    error_set(err, ERROR_USAGE, "--%s is for Postgres, but the source is %s", option->name,
              source == FITS_KAFKA ? "Kafka" : "MySQL or MariaDB");
    return error_hint(err, "leave it out: %s",
                      source == FITS_KAFKA ? "the connector that fills the topics has its own"
                                           : "a binlog is read without one");
}

static bool check_given(unsigned command, const Given *given, OptionFit source, Error *err)
{
    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        const Option *option = &option_table[at];

        if (given->values[at] != NULL && (option->commands & command) != 0 &&
            option->fit != FITS_ANY && option->fit != source)
            return refuse(option, source, err);
    }
    return true;
}

static bool check_on_gap(const PipelineConfig *config, Error *err)
{
    if (config->on_gap != ON_GAP_SKIP)
        return true;
    error_set(err, ERROR_USAGE, "--on-gap skip is for Kafka, but the source is a database");
    return error_hint(err, "use --on-gap copy, which loses nothing");
}

static bool check_copy(const PipelineConfig *config, Error *err)
{
    if (config->copy == COPY_INITIAL)
        return true;
    error_set(err, ERROR_USAGE, "--copy is for a database: topics have nothing to copy");
    return error_hint(err, "%s",
                      config->copy == COPY_ONLY
                          ? "use --once, which reads what they hold now and exits"
                          : "use --start-position latest, which reads only what comes from now on");
}

static bool check_format(const char *name, const char *value, MessageFormat format,
                         const TopicOptions *topics, Error *err)
{
    if (value == NULL || topics->format == format)
        return true;
    const char *const *formats = option_table[option_find("message-format")].choices;

    error_set(err, ERROR_USAGE, "--%s does not apply to the message format %s", name,
              formats[topics->format]);
    return error_hint(err, "leave it out, or give --message-format %s", formats[format]);
}

static bool check_topics(const TopicOptions *topics, Error *err)
{
    if (topics->topics == NULL) {
        error_set(err, ERROR_USAGE, "a " KAFKA_SCHEME " source needs --topics");
        return error_hint(err, "give a comma list, or a regular expression as in --topics "
                               "'^shop\\.'");
    }
    return check_format("schema-registry", topics->schema_registry, MESSAGES_DEBEZIUM, topics,
                        err) &&
           check_format("unavailable-value", topics->unavailable_value, MESSAGES_DEBEZIUM, topics,
                        err) &&
           check_format("source-time-zone", topics->time_zone, MESSAGES_CANAL_JSON, topics, err);
}

bool source_fit_check(unsigned command, const Given *given, const Settings *settings, Error *err)
{
    const PipelineConfig *config = &settings->pipeline;

    if ((command & FOR_SOURCE) == 0)
        return true;
    OptionFit source = kind_of(config->source);

    if (!check_given(command, given, source, err))
        return false;
    if (source != FITS_KAFKA)
        return check_on_gap(config, err);
    /* resync has yet to recall its topics. */
    return check_copy(config, err) && (command != FOR_SYNC || check_topics(&config->topics, err));
}
