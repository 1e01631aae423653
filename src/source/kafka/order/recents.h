/* The latest changes that a topic has brought to tables with no key. There a repeat does harm, and
 * a mark cannot always tell one. It is not stored. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_RECENTS_H
#define WALBERG_SOURCE_KAFKA_ORDER_RECENTS_H

#include "source/kafka/order/sighting.h"

/* Zeroed is empty. */
typedef struct {
    uint64_t *sets[2]; /* the newer first; either may be NULL */
    size_t count;      /* in the newer */
    LogPoint newest;
    LogPoint older_end; /* `newest` as it was when the newer set was begun */
    LogPoint horizon;   /* changes up to here may have been applied, and are not remembered */
} Recents;

/* For when those that it has must be applied again, should they come. It also frees it. */
void recents_forget(Recents *recents);

/* Only the number in its transaction tells a change from one that is just like it, so those that
 * have none are never found. */
void recents_add(Recents *recents, const Sighting *sighting);
bool recents_have(const Recents *recents, const Sighting *sighting);

#endif
