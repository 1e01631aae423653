/* Takes the events that sequencers have put in order to their tables, or to the quarantine. */
#ifndef WALBERG_SOURCE_KAFKA_DELIVERY_H
#define WALBERG_SOURCE_KAFKA_DELIVERY_H

#include "source/kafka/group.h"
#include "source/kafka/registry.h"
#include "source/kafka/sequencer.h"

/* Zero it, and set the first three. */
typedef struct {
    Registry *registry;
    Group *group;
    Places *position; /* as last reported */

    const ChangeSink *sink; /* these two are set for each step */
    bool is_rewound;        /* the events have come before, and are only for replays */
    bool wants_check;       /* a table has come to want a replay */
    Buffer text;
} Delivery;

Outlet delivery_outlet(Delivery *delivery);
void delivery_free(Delivery *delivery);

/* The rest is for ddl.c. */

/* Finds the table, and meets it if it is new. `*out` is NULL if it is left out. */
MUST_CHECK bool delivery_find(Delivery *delivery, Slice space, Slice name, const char *topic,
                              const char *mark, Entry **out, Error *err);

/* Whether the table has yet to be met, although it may have rows for the event to change. */
bool delivery_is_missed(const Delivery *delivery, Slice space, Slice name);

/* Whether the table takes a change with that mark. One that had ended begins again if `revives`. */
bool delivery_is_due(Delivery *delivery, Entry *entry, const char *mark, bool revives);

/* Gives news of its version, if that is new. */
void delivery_tell(Delivery *delivery, Entry *entry, const char *mark);

/* For a failure of its follower: halts the table, or rejects the message. */
MUST_CHECK bool delivery_excuse(Delivery *delivery, Entry *entry, const Message *message,
                                const char *mark, Error *err);

/* Puts the message into the quarantine, whatever --bad-records says. `entry` may be NULL. */
void delivery_record(Delivery *delivery, const Entry *entry, const Message *message,
                     const char *reason, const char *mark);

MUST_CHECK bool ddl_deliver(Delivery *delivery, const Event *event, Error *err);

#endif
