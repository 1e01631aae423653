/* A topic of Debezium's, with its partitions merged in the order of the database's log.
 *
 * It waits for each partition that is known to have more. So only at the live end can a change come
 * after a later one, and that matters in two cases. Half of a change of key waits for the other. A
 * truncate that comes late rewinds the partitions, and what followed it is delivered again. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_BRAID_H
#define WALBERG_SOURCE_KAFKA_ORDER_BRAID_H

#include "source/kafka/order/sighting.h"
#include "source/kafka/sequencer.h"

typedef struct Braid Braid;

typedef enum {
    BRAID_FETCHING,  /* there are messages that it has not seen yet */
    BRAID_LINGERING, /* it holds one back for the sake of others that may come */
    BRAID_READY,
    BRAID_IDLE,
} BraidState;

Braid *braid_create(const SequencerOptions *options, const TopicPlace *topic);
void braid_free(Braid *braid);

const TopicPlace *braid_topic(const Braid *braid);

/* After a poll: has the next braid_prepare look at the partitions that were drained. */
void braid_wake(Braid *braid);

/* Finds what is next. What it passes over is counted off the budget. */
MUST_CHECK bool braid_prepare(Braid *braid, size_t *budget, Error *err);

/* As of the last braid_prepare. */
BraidState braid_state(const Braid *braid);
bool braid_has_drained_partition(const Braid *braid);

/* Whether that many changes can be among the messages that the brokers had for it. */
bool braid_may_have(const Braid *braid, int64_t count);

/* While it is ready: what is next, and the delete that goes with it or NULL. */
const Sighting *braid_next(const Braid *braid);
const Sighting *braid_next_former(const Braid *braid);

/* Hands that to the outlet. It must then be prepared again. */
MUST_CHECK bool braid_take(Braid *braid, Error *err);

/* Whether what it shows now has been shown before. */
bool braid_is_rewound(const Braid *braid);

/* These three are as in a SequencerKind. */
bool braid_in_transaction(const Braid *braid);
void braid_report(const Braid *braid, Places *places);
bool braid_has_reached(const Braid *braid, const Places *places);

#endif
