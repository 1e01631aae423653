/* What the schema of a key or a value says of every message that has it. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_DECLARATION_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_DECLARATION_H

#include "source/kafka/debezium/connect.h"
#include "source/kafka/debezium/placeholder.h"
#include "source/kafka/shape.h"

typedef struct {
    bool is_envelope;
    bool is_plain; /* one value, and no struct of them */
    /* Of an envelope's rows, and NULL if it has none. Otherwise of the struct itself, or one field
     * with no name for a plain value. */
    const Shape *shape;
    const Shape *row_shape; /* the same, but for the fields that flattening added */
} Declaration;

/* It borrows from the arena and the placeholder only. Fails with ERROR_FATAL. */
MUST_CHECK bool declaration_make(const ConnectField *root, const Placeholder *placeholder,
                                 Arena *arena, Declaration *out, Error *err);

#endif
