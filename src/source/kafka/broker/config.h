/* librdkafka's configuration: our defaults, then --source-option, then what our promises rest on.
 */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_CONFIG_H
#define WALBERG_SOURCE_KAFKA_BROKER_CONFIG_H

#include <librdkafka/rdkafka.h>

#include "source/kafka/client.h"

/* `defaults` are those of one kind of handle. Errors are of usage, and show no value. */
MUST_CHECK bool config_make(const ClientOptions *options, Properties defaults,
                            rd_kafka_conf_t **out, Error *err);

/* For a key and a value that are known to be good. */
void config_set(rd_kafka_conf_t *config, const char *key, const char *value);
int64_t config_get_number(const rd_kafka_conf_t *config, const char *key);

/* Overwrites the secrets of --source-option in a text that librdkafka made. */
void config_hide_secrets(const ClientOptions *options, char *text);

#endif
