/* Reads the values of messages that have no schema. */
#ifndef WALBERG_SOURCE_KAFKA_FOLLOWER_UNTYPED_H
#define WALBERG_SOURCE_KAFKA_FOLLOWER_UNTYPED_H

#include "source/kafka/debezium/placeholder.h"
#include "source/kafka/follower/form.h"
#include "source/kafka/shape.h"

/* The `detail` of a field that untyped_read reads. */
typedef struct {
    const Form *form;               /* the names and the nesting of the column's type */
    bool is_inferred;               /* so that a value of another kind is a misfit */
    const Placeholder *placeholder; /* NULL unless the messages are Debezium's */
} Untyped;

ValueReader untyped_read;

/* For a primitive column other than a string, whose type a pin or a schema gave. It takes the
 * type's text, and what Debezium sends for it. */
Fit untyped_convert(const Untyped *untyped, const Datum *datum, Column *out);

/* Appends a string as it is, and anything else as JSON. */
void untyped_spell(const Datum *datum, Buffer *out);

#endif
