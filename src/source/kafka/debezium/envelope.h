/* Debezium's own form of a change: `op`, `before`, `after` and `source`. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_ENVELOPE_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_ENVELOPE_H

#include "source/kafka/event.h"

/* Members of a value. Each is NULL where it has none. */
typedef struct {
    const Datum *op;
    const Datum *before;
    const Datum *after;
    const Datum *source;
    const Datum *transaction;
    bool has_others; /* that an envelope lacks */
} Envelope;

Envelope envelope_split(const Datum *object);

/* For a value with no schema: whether it is meant as one. A row's own columns may have these
 * names, but they do not hold such objects. */
bool envelope_is_likely(const Envelope *envelope);

/* Leaves the table unnamed if the source does. These two fail with ERROR_FATAL. */
MUST_CHECK bool envelope_read(const Envelope *envelope, Event *event, Error *err);

/* Sets the event's kind. */
MUST_CHECK bool envelope_read_op(Slice op, Event *event, Error *err);

/* From fields of `source`, each of which may be NULL. With no time it takes the message's. */
void envelope_set_commit(const Datum *id, const Datum *time_us, const Datum *time_ms, Event *event);

#endif
