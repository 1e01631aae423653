/* One partition of a changefeed's topic: its watermark, and the offset that may be reported.
 *
 * TiCDC promises that all changes below a watermark have been sent. DDL at the watermark itself may
 * follow it, so a watermark W settles the timestamps up to W - 1.
 *
 * The mark of its place says how far that partition has vouched for the topic's commit_ts:
 *
 *   w       all the way, by a watermark
 *   s       all the way, since that is where reading started
 *   b<TS>   only so far: it was added later, or has never been written to */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_TAP_H
#define WALBERG_SOURCE_KAFKA_CANAL_TAP_H

#include "source/kafka/canal/copies.h"
#include "source/kafka/order/lane.h"

typedef struct Anchor Anchor;

typedef struct {
    Lane lane;
    int64_t until;    /* the highest offset to report */
    uint64_t settled; /* all its changes up to this timestamp have been read */
    bool has_watermark;
    bool is_unused;    /* it has never had a message */
    int64_t unused_ms; /* for how long the others have waited for one */

    /* Some table has gone from one of these timestamps to the other without this partition. */
    uint64_t missed_after;
    uint64_t missed_until;

    LIST(Anchor) anchors; /* the offsets that wait for timestamps; both rise */
    Sendings sendings;
} Tap;

void tap_open(Tap *tap, const SequencerOptions *options, const TopicPlace *topic,
              const PartitionPlace *start);
void tap_close(Tap *tap);

/* Keeps the reported offset before the lane's head until that timestamp has been applied. */
void tap_anchor(Tap *tap, uint64_t commit_ts);

/* The timestamp with which the reported offset will pass the head, or 0 if it does at once. */
uint64_t tap_promise(Tap *tap);
void tap_release(Tap *tap, uint64_t applied);

/* Whether the topic goes on without it. A changefeed may use fewer partitions than there are. */
bool tap_is_excused(const Tap *tap);

int64_t tap_offset(const Tap *tap);

/* Sets its partition in `place`, whose commit_ts is what has been applied. */
void tap_report(const Tap *tap, TopicPlace *place);

#endif
