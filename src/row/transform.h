/* Functions of a column's value that a table is partitioned or sorted by. They give what Iceberg's
 * do, and NULL for NULL. */
#ifndef WALBERG_ROW_TRANSFORM_H
#define WALBERG_ROW_TRANSFORM_H

#include "row/column.h"

typedef enum {
    TRANSFORM_IDENTITY,
    TRANSFORM_YEAR,
    TRANSFORM_MONTH,
    TRANSFORM_DAY,
    TRANSFORM_HOUR,
    TRANSFORM_BUCKET,
    TRANSFORM_TRUNCATE,
    TRANSFORM_VOID, /* always NULL */
} TransformKind;

typedef struct {
    TransformKind kind;
    int32_t width; /* the count of buckets, or what is left of a value: at least 1. Otherwise 0 */
} Transform;

/* A value of any type but a list, in a form that promoting the type leaves alone. Which part counts
 * follows from the type, and the others are zero. */
typedef struct {
    bool is_null;
    Int128 number; /* as a Column holds it, for all types but those below */
    double real;   /* of a float or a double */
    Slice bytes;   /* of a string, a binary or a uuid */
} Scalar;

/* It borrows from the column. */
Scalar scalar_at(const Column *column, size_t row);

/* A decimal as Iceberg spells it: big-endian, in the fewest bytes. They are written to `out`. */
Slice scalar_decimal_bytes(Int128 number, uint8_t out[sizeof(Int128)]);

/* Iceberg's word for it, such as bucket. */
const char *transform_name(TransformKind kind);

bool transform_fits(Transform transform, Type source);
Type transform_result(Transform transform, Type source);

/* The transform fits the type. The result may borrow from `value`. */
Scalar transform_apply(Transform transform, Type source, Scalar value);

#endif
