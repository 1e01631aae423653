/* The tables that transactions name, and the topics that carry them. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_COLLECTIONS_H
#define WALBERG_SOURCE_KAFKA_ORDER_COLLECTIONS_H

#include "source/kafka/order/braid.h"

/* A topic of changes, with what transactions need to know of it. */
typedef struct {
    Braid *braid;
    int64_t bad_count; /* of messages that may have been changes of the transaction at hand */
    bool lacks_ends;   /* its last transaction was never announced */
} Carrier;

typedef LIST(Carrier) Carriers;

typedef struct {
    uint64_t digest;
    Carrier *carrier; /* NULL unless it is known to be read */
    bool is_missed;   /* its topic ought to be read, and is not */
    int64_t owed;     /* how many changes the open transactions have yet to bring */
    bool is_open;     /* they name it */
} Collection;

typedef struct {
    const SequencerOptions *options;
    const Carriers *carriers;
    LIST(Collection *) known; /* by their digests */
    bool is_routed;           /* topics are not named after their tables */
} Collections;

void collections_free(Collections *collections);

/* By the name that an END gives. These two are NULL when there are too many. */
Collection *collections_name(Collections *collections, Slice name);

/* For a change that has come by that topic. */
Collection *collections_meet(Collections *collections, const Sighting *change, Carrier *carrier);

static inline bool collection_is_missed(const Collections *collections,
                                        const Collection *collection)
{
    return collection->is_missed && !collections->is_routed;
}

#endif
