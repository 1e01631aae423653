/* Values that are objects, but no change to a row. They must not pass for flattened rows. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_LOOKALIKES_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_LOOKALIKES_H

#include "source/kafka/event.h"

/* Whether it is another of Debezium's messages: a BEGIN, an END or a notice. If so it is read. */
bool lookalike_read(const Datum *object, Event *event);

/* Fails with ERROR_FATAL for what other producers write. */
MUST_CHECK bool lookalike_refuse(const Datum *object, Error *err);

#endif
