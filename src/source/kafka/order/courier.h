/* Hands the events of one topic to the outlet, each with its age and the right mark.
 *
 * After a crash a table may have any part of each partition, which need not be a prefix of the
 * order in which they are merged this time. So a truncate's mark names all that was delivered
 * before it, and a change that it may have taken has both that mark and its own. A table that
 * lacks any of them takes the truncate again, and then all that followed. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_COURIER_H
#define WALBERG_SOURCE_KAFKA_ORDER_COURIER_H

#include "source/kafka/order/floors.h"
#include "source/kafka/sequencer.h"

typedef struct {
    const Outlet *outlet;
    const TopicPlace *topic;
    int64_t *delivered; /* the highest offset, by the index of its partition */
    bool has_delivered;
    LogPoint newest;
    int64_t newest_sent_ms;
    Buffer mark;
} Courier;

void courier_init(Courier *courier, const SequencerOptions *options, const TopicPlace *topic);
void courier_free(Courier *courier);

/* `index` is that of its partition. `former` may be NULL, and so may `floor`, the truncate that may
 * have taken it. */
MUST_CHECK bool courier_deliver(Courier *courier, size_t index, const Sighting *sighting,
                                const Event *former, const Floor *floor, Error *err);

/* The same for a truncate among several partitions. The caller frees `*under`, its mark. */
MUST_CHECK bool courier_truncate(Courier *courier, size_t index, const Sighting *sighting,
                                 TopicPlace *under, Error *err);

#endif
