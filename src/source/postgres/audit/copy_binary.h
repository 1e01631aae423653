/* Rows of COPY's binary format, as values of the lake. This shares nothing with the decoders of
 * text in value.h, so that each can show a fault in the other. */
#ifndef WALBERG_SOURCE_POSTGRES_AUDIT_COPY_BINARY_H
#define WALBERG_SOURCE_POSTGRES_AUDIT_COPY_BINARY_H

#include "row/batch.h"
#include "source/postgres/encoding.h"

/* What the server sends for a value, or for an element of an array; and the types that it fills. */
typedef enum {
    WIRE_BOOL,          /* boolean */
    WIRE_INTEGER,       /* of 2, 4 or 8 bytes: int, long */
    WIRE_NUMERIC,       /* with no more decimals than the column has: int, long, decimal */
    WIRE_FLOAT,         /* of 4 or 8 bytes: float, double */
    WIRE_SPELLED_FLOAT, /* text that is a number: float, double */
    WIRE_DATE,          /* date, timestamp, timestamptz */
    WIRE_TIMESTAMP,     /* the same */
    WIRE_TIME,          /* time */
    WIRE_UUID,          /* uuid */
    WIRE_BYTES,         /* binary */
    WIRE_TEXT,          /* string */
} Wire;

/* For one COPY. Set the first two, and free `scratch` afterwards. */
typedef struct {
    const Wire *wires; /* for each column */
    Encoding *encoding;
    Buffer scratch;
    bool has_begun;
    bool has_ended;
} BinaryCopy;

/* Appends the row of one CopyData message, if it has one. After a failure `rows` is ragged. */
MUST_CHECK bool copy_binary_parse(BinaryCopy *copy, Slice message, Batch *rows, Error *err);

#endif
