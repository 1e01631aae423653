/* What the brokers hold of the topics. */
#ifndef WALBERG_SOURCE_KAFKA_EXTENT_H
#define WALBERG_SOURCE_KAFKA_EXTENT_H

#include "source/kafka/fetcher.h"
#include "source/kafka/group.h"

/* NULL if it has no such topic. */
const DealtTopic *deal_find(const Deal *deal, const char *topic);

/* Sets, for each partition of the topics, the offset just before the first message of that time or
 * a later one. The time may also be TIME_EARLIEST or TIME_LATEST. */
MUST_CHECK bool extent_find(Fetcher *fetcher, const DealtTopic *topics, size_t count,
                            int64_t time_ms, Places *out, Error *err);

/* Whether no offset of the place is past the topic's ends. */
bool extent_has(const TopicPlace *ends, const TopicPlace *place);

/* For a topic's earliest place: the first partition that has lost messages, or NULL. */
const PartitionPlace *extent_first_loss(const TopicPlace *earliest);

/* Adds to `out` each topic in which the message at some offset of `places` is not the one that was
 * read there. All must be within `earliest` and the ends. Close any cursors first. */
MUST_CHECK bool extent_find_strangers(Fetcher *fetcher, const Places *places,
                                      const Places *earliest, const Flag *cancel, Places *out,
                                      Error *err);

#endif
