/* Some topics, with the number of their partitions. */
#ifndef WALBERG_SOURCE_KAFKA_BROKER_LISTING_H
#define WALBERG_SOURCE_KAFKA_BROKER_LISTING_H

#include "source/kafka/broker/link.h"
#include "source/kafka/broker/topic_filter.h"
#include "source/kafka/group.h"

/* In the order of their names. Zeroed is empty. */
typedef struct {
    LIST(DealtTopic) topics;
    Arena arena;
} Listing;

/* Those that the brokers have now, and that the filter takes. */
MUST_CHECK bool listing_read(Link *link, const TopicFilter *filter, Listing *out, Error *err);

/* Of two counts for one name, the larger stays. */
void listing_add(Listing *listing, const char *name, int32_t partition_count);

/* Warns of what the filter wants and the listing lacks, unless `former`, which may be NULL, did
 * too.
 */
void listing_tell_of_missing(const Listing *listing, const Listing *former,
                             const TopicFilter *filter);

/* With no topics, that leaves the group. */
void listing_subscribe(const Listing *listing, Link *link);

bool listing_has_same_names(const Listing *a, const Listing *b);
void listing_free(Listing *listing);

#endif
