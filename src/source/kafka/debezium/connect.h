/* A schema of Kafka Connect, whichever converter wrote it down. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_CONNECT_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_CONNECT_H

#include "base/arena.h"
#include "base/error.h"
#include "source/kafka/debezium/members.h"

typedef enum {
    WIRE_BOOLEAN,
    WIRE_INT16, /* also int8 */
    WIRE_INT32,
    WIRE_INT64,
    WIRE_FLOAT,
    WIRE_DOUBLE,
    WIRE_STRING, /* those from here on may be large */
    WIRE_BYTES,
    WIRE_ARRAY,
    WIRE_MAP,
    WIRE_STRUCT,
    WIRE_ANY, /* a union of Avro's */
    WIRE_COUNT,
} Wire;

typedef struct ConnectField ConnectField;

/* It borrows from the tree that it was read from. */
typedef struct ConnectType {
    Wire wire;
    Slice name;                      /* the logical one; may be empty */
    const Datum *parameters;         /* an object, or NULL */
    const Datum *avro;               /* Avro's own declaration, with its `logicalType`; or NULL */
    const struct ConnectType *items; /* of an array, or a map's values */
    const ConnectField *fields;
    size_t field_count;
} ConnectType;

struct ConnectField {
    Slice name;
    const ConnectType *type;
    bool is_optional;
    bool has_default; /* other than NULL */
};

/* Each reads the root as a field with no name, and fails with ERROR_FATAL. */
MUST_CHECK bool connect_json_read(const Datum *schema, Arena *arena, ConnectField *out, Error *err);

/* The last of `schemas` is the root, and may name the types of those before it. */
MUST_CHECK bool connect_avro_read(const Datum *const *schemas, size_t count, Arena *arena,
                                  ConnectField *out, Error *err);

#endif
