/* Rows as ExtractNewRecordState leaves them: with no envelope, but maybe some of its fields. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_FLATTENED_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_FLATTENED_H

#include "source/kafka/event.h"

/* Whether it names such a field, and no column. */
bool flattened_is_metadata(Slice name);

/* Takes those fields out of the object, and makes it the event's row. The key is set already. */
MUST_CHECK bool flattened_read(Datum *row, Event *event, Error *err);

#endif
