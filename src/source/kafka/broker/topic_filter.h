/* Which topics --topics takes. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_TOPIC_FILTER_H
#define WALBERG_SOURCE_KAFKA_BROKER_TOPIC_FILTER_H

#include <regex.h>

#include "base/arena.h"
#include "base/error.h"

typedef struct {
    bool has_pattern;
    regex_t pattern;
    LIST(const char *) names; /* of a comma list */
    Arena arena;
} TopicFilter;

/* Fails with ERROR_USAGE, and leaves nothing to free. */
MUST_CHECK bool topic_filter_parse(const char *text, TopicFilter *out, Error *err);
void topic_filter_free(TopicFilter *filter);

bool topic_filter_takes(const TopicFilter *filter, const char *topic);

#endif
