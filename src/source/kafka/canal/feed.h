/* One topic of a changefeed: takes in its messages, and says how far they are complete. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_FEED_H
#define WALBERG_SOURCE_KAFKA_CANAL_FEED_H

#include "source/kafka/canal/endings.h"
#include "source/kafka/canal/held_queue.h"
#include "source/kafka/canal/tap.h"

typedef struct {
    const SequencerOptions *options;
    const TopicPlace *topic; /* as in `from` */
    LIST(Tap) taps;
    HeldQueue queue;
    uint64_t applied; /* all up to this timestamp has been delivered */
    uint64_t until;   /* nothing past this one is */
    Endings endings;
    uint64_t ended; /* up to here it is taken to be complete, with no watermark */
    Buffer identity;
    Buffer mark;
    int64_t stalled_ms;
    bool has_warned_of_late;

    /* The sequencer's. */
    uint64_t target; /* what `applied` will be once the delivery under way has ended */
    int64_t lag_ms;
    bool is_left_behind;
    Sieve sieve;
} Feed;

void feed_open(Feed *feed, const SequencerOptions *options, const TopicPlace *topic, Spool *spool);
void feed_close(Feed *feed);

/* Takes in a message of that partition, if one has arrived. A partition that has settled more than
 * was applied is left alone, so that none is read far ahead of the others. */
MUST_CHECK bool feed_read(Feed *feed, Tap *tap, bool *has_read, Error *err);

/* Up to which timestamp it has read all. It is no lower than `applied`. */
uint64_t feed_settled(const Feed *feed);

/* Whether only messages that the broker does not have yet could raise that. */
bool feed_is_dry(const Feed *feed);

/* Lets the end of a table stand in for a watermark, unless it has more to read. */
void feed_end_at(Feed *feed, uint64_t commit_ts);

/* Counts the time that it waits for watermarks, and warns if that is long. */
void feed_pass_time(Feed *feed, int64_t elapsed_ms);

void feed_set_applied(Feed *feed, uint64_t applied);

/* As in a SequencerKind. */
void feed_report(const Feed *feed, Places *places);
bool feed_has_reached(const Feed *feed, const Places *places);

#endif
