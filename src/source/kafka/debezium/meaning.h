/* What a field of Connect means: its type in the lake, and how its values are read. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_MEANING_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_MEANING_H

#include "source/kafka/debezium/connect.h"
#include "source/kafka/debezium/placeholder.h"
#include "source/kafka/shape.h"

typedef struct {
    const Placeholder *placeholder;
    bool is_mysql; /* false also where the schema does not tell */
    Arena *arena;
} MeaningContext;

/* The result borrows from the context's arena and placeholder, and not from `field`. */
ShapeField meaning_of(const ConnectField *field, const MeaningContext *context);

/* Whether it is a struct that does not stand for one value, as a point does. */
bool meaning_is_record(const ConnectType *type);

#endif
