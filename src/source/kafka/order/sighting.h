/* A message of Debezium's, with all that it says of its place among the others. */
#ifndef WALBERG_SOURCE_KAFKA_ORDER_SIGHTING_H
#define WALBERG_SOURCE_KAFKA_ORDER_SIGHTING_H

#include "source/kafka/event.h"
#include "source/kafka/order/log_point.h"

typedef struct {
    const Message *message;
    Event *event;    /* NULL for a bad message, of which nothing else is known */
    bool is_doubted; /* it is bad only for its position, and so no transaction waits for it */

    LogPoint point;
    uint64_t detail;     /* a hash of the rest of its position */
    bool is_located;     /* the two name one record of the log */
    bool is_incremental; /* a row of a snapshot that runs beside the changes */
    bool spells_deletes; /* it is of a form in which a delete is more than a tombstone */

    uint64_t transaction; /* digest_transaction, or 0 if it is in none */
    uint64_t collection;  /* digest_collection, if it is in one */
    uint64_t total_order; /* its number there, or 0 */
    uint64_t row;         /* its number in a binlog's event */
} Sighting;

/* From a change's `source`, or from the fields that were added when it was flattened. */
void sighting_read(Sighting *sighting, const Message *message, Event *event);

/* The same in the database's own terms, to compare with a position that it gave. Each is zeroed
 * where the event does not say. It borrows from the event. */
typedef struct {
    bool is_of_snapshot;
    bool is_incremental;
    int64_t time_us; /* by the database's clock */

    uint64_t lsn; /* Postgres's */
    uint64_t commit_before;
    uint64_t transaction;

    Slice gtid; /* MySQL's */
    Slice file;
    uint64_t offset;
} Citation;

Citation sighting_cite(const Event *event);

static inline bool sighting_is(const Sighting *sighting, EventKind kind)
{
    return sighting->event != NULL && sighting->event->kind == kind;
}

/* The best guess: by the log, or else by when they were sent. */
bool sighting_precedes(const Sighting *sighting, const Sighting *other);

/* The same when it is sent again. */
uint64_t sighting_fingerprint(const Sighting *sighting);

/* Whether no other change can have its point and its fingerprint. */
bool sighting_is_unique(const Sighting *sighting);

/* Which start of the connector sent it, where that helps to tell a repeat. Otherwise 0. */
uint64_t sighting_run(const Sighting *sighting);

#endif
