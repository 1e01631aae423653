/* The last truncate of each table of a topic that has several partitions. It came by one of them,
 * may come again by another, and holds for all. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_FLOORS_H
#define WALBERG_SOURCE_KAFKA_ORDER_FLOORS_H

#include "source/kafka/order/sighting.h"
#include "source/kafka/place.h"

typedef struct {
    uint64_t table; /* digest_table */
    LogPoint point;
    int32_t partition; /* with whose mark it is stored */

    /* These two are not stored. */
    int64_t sent_ms;
    TopicPlace under; /* the mark that it was delivered under */
} Floor;

/* The newest is last. Zeroed is empty. */
typedef LIST(Floor *) Floors;

void floors_free(Floors *floors);

/* The truncate of a shard is refused, so it is nothing to the rows that are merged by that name. */
bool floor_concerns(const Floor *floor, const Event *event);

/* The one that concerns the event, or NULL. */
Floor *floors_find(const Floors *floors, const Event *event);

/* Takes over `under`. */
Floor *floors_raise(Floors *floors, const Sighting *truncate, TopicPlace under);

/* Whether a change is certain to be void, or is that truncate again. Takes NULL. */
bool floor_buries(const Floor *floor, const Sighting *sighting);

/* Whether it buries a change that is later by the clock. Takes NULL. */
bool floor_doubts(const Floor *floor, const Sighting *sighting);

/* The best guess whether what has that point, and was sent then, came after the truncate. */
bool floor_is_below(const Floor *floor, const LogPoint *point, int64_t sent_ms);

/* Those of one partition. Only the newest few of the topic are stored: with no floor, a truncate
 * that comes again is applied again, with all that followed it. */
void floors_format(const Floors *floors, int32_t partition, Buffer *out);
MUST_CHECK bool floors_scan(Slice *text, int32_t partition, Floors *floors);

#endif
