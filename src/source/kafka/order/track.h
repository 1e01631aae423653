/* A partition of Debezium's, without what was sent before or changes no table. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_TRACK_H
#define WALBERG_SOURCE_KAFKA_ORDER_TRACK_H

#include "source/kafka/order/floors.h"
#include "source/kafka/order/lane.h"
#include "source/kafka/order/mark.h"

/* Where a track could go on from. */
typedef struct {
    int64_t offset;
    int64_t witness;
    int64_t pointless_ms; /* when the last change that has no point was sent */
    Mark mark;
} Stand;

/* The delete that begins a change of key, copied so that the lane can show what follows it. */
typedef struct {
    Sighting sighting;
    Message message;
    Event event;
    Buffer bytes;
    Stand before;
} Former;

typedef struct {
    Lane lane;
    Floors *floors; /* its topic's; NULL if that has no other partition */
    Mark mark;      /* as of the last message that was popped */
    int64_t pointless_ms;
    bool has_warned; /* that its mark no longer held */

    bool has_head; /* the lane's head is to be delivered, or rejected */
    Sighting head;
    Mark head_mark;
    bool has_former; /* it comes before the head */
    Former former;

    LIST(Stand) milestones; /* fewer the further back */
    size_t since_milestone;
    const Floor *redone; /* while it is rewound: it shows only what came after this truncate */
    Stand resumed;       /* and then goes on from here, up to `until` */
    int64_t until;
} Track;

/* It must not move afterwards. */
void track_open(Track *track, const SequencerOptions *options, const TopicPlace *topic,
                const PartitionPlace *start, Floors *floors);
void track_close(Track *track);

/* Looks for a head, if there is none. What it passes over is counted off the budget. */
MUST_CHECK bool track_look(Track *track, size_t *budget, Error *err);

/* NULL if it has neither a former nor a head. */
static inline const Sighting *track_front(const Track *track)
{
    return track->has_former ? &track->former.sighting : track->has_head ? &track->head : NULL;
}

/* Removes the front. */
void track_pop(Track *track);

/* For one that is not delivered. It may be behind the former. */
void track_pop_head(Track *track);

/* Makes it a bad message, for RULING_DOUBT or the like. */
void track_doubt_head(Track *track);

/* Whether no head can be expected soon. */
bool track_is_drained(const Track *track);

/* The offset up to which all has been dealt with. */
int64_t track_passed(const Track *track);

void track_report(const Track *track, Places *places);

/* Whether it has passed changes that the truncate must not take, or would drop their repeats. */
bool track_has_overrun(const Track *track, const Floor *floor);

/* Goes back to before those, but not before the offset `earliest`. Once it is drained it must be
 * resumed, and until then it cannot report. */
void track_rewind(Track *track, const Floor *floor, int64_t earliest);
void track_read_on(Track *track);

#endif
