/* A partition as a sequencer reads it: how far it has come, and the message that is next. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_LANE_H
#define WALBERG_SOURCE_KAFKA_ORDER_LANE_H

#include "source/kafka/sequencer.h"

typedef struct {
    const SequencerOptions *options;
    const TopicPlace *topic; /* as in `from` */
    int32_t partition;
    Cursor *cursor;

    int64_t offset;  /* of the last message that was popped, as in a PartitionPlace */
    int64_t witness; /* the same */
    int64_t until;   /* it shows no message past this offset */
    int64_t ahead;   /* some table may have the changes up to this one */

    const Message *head; /* NULL until lane_look has found one */
    char *fault;         /* why the head is bad, or NULL */
    Event event;         /* what the head says, unless it is bad */
} Lane;

/* At `start`, which is one of the topic's partitions. */
void lane_open(Lane *lane, const SequencerOptions *options, const TopicPlace *topic,
               const PartitionPlace *start);
void lane_close(Lane *lane);

/* Makes the next message the head, if it has arrived and there is none. A bad one is no failure. */
MUST_CHECK bool lane_look(Lane *lane, Error *err);

void lane_pop(Lane *lane);

/* Goes on after another offset. */
void lane_seek(Lane *lane, int64_t offset, int64_t witness);

/* These hand the head to the outlet under its own address, and leave it the head. */
MUST_CHECK bool lane_deliver(Lane *lane, const Event *former, Buffer *mark, Error *err);
MUST_CHECK bool lane_reject(Lane *lane, Buffer *mark, Error *err);

/* The offset up to which it has popped all, which may be one that has no message. */
int64_t lane_passed(const Lane *lane);

/* Whether it has popped all that it may show, or all that the broker is known to have. */
bool lane_is_drained(const Lane *lane);

/* The offset that `places` has for it, but none past `until`; -1 if they have none. */
int64_t lane_goal(const Lane *lane, const Places *places);

/* Raises its partition in `places` to lane_passed. It copies `mark`, which may be NULL. */
void lane_report(const Lane *lane, const char *mark, Places *places);

/* The same to an earlier offset. */
void lane_report_at(const Lane *lane, int64_t offset, int64_t witness, const char *mark,
                    Places *places);

#endif
