/* What is known of one partition's past, to tell the changes that a connector sends again.
 *
 * A connector that restarts goes back to a point up to which all had arrived, and sends the rest in
 * the same order. So a partition has had all that is below its highest point. And to apply a change
 * twice is safe if all after it is applied again too: each change that passes moves the mark to
 * itself, be that down, and one that has no point clears it. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_MARK_H
#define WALBERG_SOURCE_KAFKA_ORDER_MARK_H

#include "source/kafka/order/sighting.h"
#include "source/kafka/place.h"

/* The numbers of these two are stored. */
typedef enum {
    PHASE_STEADY,
    PHASE_BELOW,     /* the last change was below the point */
    PHASE_REPEATING, /* the changes at the point are coming again, and `last` has not yet */
    PHASE_GAP,       /* messages are missing since the last change */
} MarkPhase;

typedef enum {
    TOMBSTONES_DELETE,  /* as far as is known */
    TOMBSTONES_REPEAT,  /* each follows a delete, unless compaction took that */
    TOMBSTONES_AWAITED, /* the same, and the last message was a delete */
} TombstoneRole;

/* Zeroed knows nothing. */
typedef struct {
    LogPoint point; /* with the latest time of any change up to it */
    uint64_t first; /* the fingerprints of the first and the last change there */
    uint64_t last;
    uint64_t row;       /* of the last */
    uint64_t run;       /* of the connector that sent the latest there; 0 if it is not known */
    uint64_t opening;   /* the `minor` at which the point's transaction was first seen */
    uint64_t gap_major; /* changes up to this point may have been compacted away unseen */
    uint64_t gap_minor;
    uint64_t highest;  /* of all the transactions that it has seen */
    uint64_t peers[2]; /* the lowest and the highest of those that had the point's `major` */
    MarkPhase phase;
    TombstoneRole tombstones;
} Mark;

typedef enum {
    RULING_APPLY,
    RULING_APPLY_ANEW, /* it shows that the mark no longer holds */
    RULING_DROP,
    RULING_DOUBT, /* it is below the mark, yet a little later by the clock than all before it */
} Ruling;

/* Moves past a change or a tombstone. `is_stray` is for one that may go to another partition each
 * time that it is sent. */
Ruling mark_admit(Mark *mark, const Sighting *sighting, bool is_stray);

/* No change is dropped for what came before. */
void mark_clear(Mark *mark);

void mark_format(const Mark *mark, Buffer *out);

/* Fails for a version that it does not know. */
MUST_CHECK bool mark_scan(Slice *text, Mark *out);

/* As log_point_raise, to each of the topic's marks. */
void marks_raise(LogPoint *newest, const TopicPlace *place);

#endif
