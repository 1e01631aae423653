/* Says whether a transaction should wait to be begun. It is better to wait before one than in it,
 * where no round can end. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_USHER_H
#define WALBERG_SOURCE_KAFKA_ORDER_USHER_H

#include "source/kafka/order/agenda.h"
#include "source/kafka/order/vigil.h"

/* The first five are given, and the rest is zeroed. */
typedef struct {
    const SequencerOptions *options;
    Agenda *agenda;
    Collections *collections;
    bool has_ordered_ends; /* they come by one partition, so none is lost before a later one */
    LogPoint start;        /* the newest of the marks that the sequencer began with */

    uint64_t begun; /* the highest number of an announcement that was */
    Vigil for_end;
    Vigil for_topic;
    Vigil for_earlier;
    Vigil for_changes; /* it goes on within the transaction */
    bool awaits_later; /* set by a wait that is likely to last until the connector sends more */
} Usher;

/* For a change whose END is not among all that has come. `begin` may be NULL. `is_within` says that
 * another transaction is open. */
bool usher_awaits_end(Usher *usher, Carrier *carrier, const Sighting *change,
                      const Announcement *begin, bool is_within);

/* For one whose END is there. */
bool usher_awaits_changes(Usher *usher, const Sighting *change, const Announcement *announcement);

/* Whether it is likely to have gone through before this sequencer began, and to be sent again. Its
 * count is then not met, as most of its changes are dropped. */
bool usher_suspects_repeat(const Usher *usher, const Sighting *change);

/* `announcement` may be NULL. */
void usher_let_in(Usher *usher, Carrier *carrier, Announcement *announcement);

#endif
