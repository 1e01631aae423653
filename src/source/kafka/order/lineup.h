/* The next messages of several partitions or topics, with the earliest first. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_LINEUP_H
#define WALBERG_SOURCE_KAFKA_ORDER_LINEUP_H

#include "source/kafka/order/sighting.h"

typedef struct {
    const Sighting *sighting;
    void *owner;
} Contender;

/* Zeroed is empty. */
typedef LIST(Contender) Lineup;

static inline void lineup_add(Lineup *lineup, const Sighting *sighting, void *owner)
{
    size_t low = 0;

    for (size_t high = lineup->count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (sighting_precedes(sighting, lineup->items[middle].sighting))
            high = middle;
        else
            low = middle + 1;
    }
    LIST_PUSH(lineup, (Contender){0});
    for (size_t at = lineup->count - 1; at > low; at--)
        lineup->items[at] = lineup->items[at - 1];
    lineup->items[low] = (Contender){sighting, owner};
}

/* It must be there. */
static inline void lineup_remove(Lineup *lineup, const void *owner)
{
    size_t at = 0;

    while (lineup->items[at].owner != owner)
        at++;
    for (lineup->count--; at < lineup->count; at++)
        lineup->items[at] = lineup->items[at + 1];
}

#endif
