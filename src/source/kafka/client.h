/* What all connections to the brokers have in common. */
#ifndef WALBERG_SOURCE_KAFKA_CLIENT_H
#define WALBERG_SOURCE_KAFKA_CLIENT_H

#include "base/error.h"
#include "base/flag.h"
#include "source/topics.h"

/* All that it points to must outlive what is opened with it. */
typedef struct {
    const char *address; /* kafka://host:port[,...] */
    const char *pipeline;
    const TopicOptions *topics;
    const Flag *cancel; /* ends waits with ERROR_CANCELLED; may be NULL */
    const char *cache_folder;
    const char *lake; /* as in SourceOptions */
} ClientOptions;

/* Fails with ERROR_USAGE for what is wrong on its face. It connects to nothing. */
MUST_CHECK bool client_check_options(const ClientOptions *options, Error *err);

/* Whether --topics would take a topic of that name. */
bool client_subscribes_to(const TopicOptions *options, const char *topic);

#endif
