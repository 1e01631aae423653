/* The transactions that have been begun, and the changes that they still owe. There are several
 * only if one's changes lie behind another's. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_TALLY_H
#define WALBERG_SOURCE_KAFKA_ORDER_TALLY_H

#include "source/kafka/order/agenda.h"

typedef struct {
    uint64_t transaction;
    bool has_counts;
    /* A bit for each total_order that has been counted: 64 here, and the rest on the heap. */
    uint64_t first_counted;
    Buffer counted;
} OpenTransaction;

/* Zeroed has none. */
typedef struct {
    LIST(OpenTransaction) transactions;
    size_t bitmap_bytes; /* of them all */
    LIST(Collection *) collections;
    int64_t sent_ms;        /* of the first one's END */
    LogPoint point;         /* of the latest change */
    int64_t change_sent_ms; /* the same */
} Tally;

void tally_release(Tally *tally);

/* `announcement` may be NULL. */
void tally_open(Tally *tally, const Sighting *first, const Announcement *announcement);
void tally_close(Tally *tally);

bool tally_has(const Tally *tally, uint64_t transaction);

/* Passes over one that it has counted before. `collection` may be NULL. */
void tally_count(Tally *tally, const Sighting *change, Collection *collection);

/* The topic that owes changes of the collection at that index, or NULL. */
Carrier *tally_debtor(const Tally *tally, size_t index);

/* Whether a change of another transaction comes after all of theirs. */
bool tally_ends_before(const Tally *tally, const Sighting *change);

#endif
