/* The readers of Connect's values, in JSON or Avro. meaning.c chooses among them. */
#ifndef WALBERG_SOURCE_KAFKA_DEBEZIUM_VALUES_H
#define WALBERG_SOURCE_KAFKA_DEBEZIUM_VALUES_H

#include "source/kafka/debezium/placeholder.h"
#include "source/kafka/shape.h"

#define SECOND_NS INT64_C(1000000000)
#define WKB_HAS_SRID UINT32_C(0x20000000)

enum {
    BITS_PADDED_MAX = 1 << 16, /* a longer bit string is taken to be of varying length */
    WKB_HEAD_SIZE = 5,         /* the byte order, and the type */
};

/* The `detail` of a field. */
typedef struct {
    const Placeholder *placeholder;
    ValueReader *read; /* behind debezium_read_or_keep */
    union {
        int32_t scale;             /* of a decimal */
        int32_t unit_ns;           /* of a count of time */
        int32_t bit_count;         /* 0 if it varies */
        const ShapeField *element; /* of an array */
    };
} Reading;

static inline const Reading *reading_of(const ShapeField *field)
{
    return field->detail;
}

/* The parameters of a ValueReader, for those that have no use for `field`. */
#define READ_PARAMETERS \
    __attribute__((unused)) const ShapeField *field, const Datum *datum, Column *out

/* The bytes of Avro, or those that a string has in base64. The latter are put in the spare room of
 * `room`, where they last until more than `gap` bytes are appended to it. */
MUST_CHECK bool debezium_bytes(const Datum *datum, Buffer *room, size_t gap, Slice *out);

/* value_number.c. The decimals fill a column of decimals or of strings. */
ValueReader debezium_read_boolean;
ValueReader debezium_read_integer;
ValueReader debezium_read_real;
ValueReader debezium_read_decimal;
ValueReader debezium_read_variable_decimal;
ValueReader debezium_read_spelled_decimal;

/* A number of any form as the nearest of that kind. JSON has NaN and the infinities as strings. */
MUST_CHECK bool debezium_real(const Datum *datum, TypeKind kind, double *out);

/* A whole number in big-endian two's complement, times ten to the minus `scale`. The column
 * is of decimals or of strings. */
Fit debezium_append_unscaled(Column *out, Slice bytes, int64_t scale);

/* value_time.c. Each takes a count of its unit, or ISO 8601. */
ValueReader debezium_read_date;
ValueReader debezium_read_timestamp;
ValueReader debezium_read_time;
ValueReader debezium_read_zoned_time;
ValueReader debezium_read_interval;

/* value_other.c */
ValueReader debezium_read_string;
ValueReader debezium_read_bytes;
ValueReader debezium_read_bits;
ValueReader debezium_read_point;
ValueReader debezium_read_geometry;
ValueReader debezium_read_hstore;
ValueReader debezium_read_json;
ValueReader debezium_read_array;
ValueReader debezium_read_or_keep; /* looks for the placeholder first */

#endif
