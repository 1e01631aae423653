/* The shapes of the rows that a decoder has met. */
#ifndef WALBERG_SOURCE_KAFKA_CANAL_SHAPES_H
#define WALBERG_SOURCE_KAFKA_CANAL_SHAPES_H

#include "row/zone/zone.h"
#include "source/kafka/shape.h"

typedef struct KnownShape KnownShape;

/* Set the zone, and leave the rest zeroed. It must not move. */
typedef struct {
    Zone zone;
    LIST(KnownShape) known; /* in the order of their digests */
    Arena arena;
} CanalShapes;

/* For a row and its message's mysqlType, which are objects. It fails as a decoder does. */
MUST_CHECK bool canal_shapes_find(CanalShapes *shapes, const Datum *row, const Datum *types,
                                  const Shape **out, Error *err);
void canal_shapes_free(CanalShapes *shapes);

/* Whether it can be the name of a column, a table or a database. It takes NULL. */
bool canal_is_name(const Datum *datum);

#endif
