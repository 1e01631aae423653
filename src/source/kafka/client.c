#include "source/kafka/client.h"

#include "source/kafka/broker/config.h"
#include "source/kafka/broker/topic_filter.h"

bool client_check_options(const ClientOptions *options, Error *err)
{
    rd_kafka_conf_t *config;
    TopicFilter filter;

    if (!config_make(options, (Properties){0}, &config, err))
        return false;
    rd_kafka_conf_destroy(config);
    if (!topic_filter_parse(options->topics->topics, &filter, err))
        return false;
    topic_filter_free(&filter);
    return true;
}

bool client_subscribes_to(const TopicOptions *options, const char *topic)
{
    TopicFilter filter;
    Error err;

    if (!topic_filter_parse(options->topics, &filter, &err))
        return false;
    bool is_taken = topic_filter_takes(&filter, topic);

    topic_filter_free(&filter);
    return is_taken;
}
