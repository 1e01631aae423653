/* The columns of a row as its message declares them, and how to read their values. */
#ifndef WALBERG_SOURCE_KAFKA_SHAPE_H
#define WALBERG_SOURCE_KAFKA_SHAPE_H

#include "codec/datum.h"
#include "lake/source_columns.h"
#include "row/cast.h"

typedef struct ShapeField ShapeField;

/* Appends one value to a column of the field's type, whatever the datum is, except for null. A
 * placeholder becomes VALUE_UNCHANGED, which is exact. */
typedef Fit ValueReader(const ShapeField *field, const Datum *datum, Column *out);

struct ShapeField {
    const char *name;
    Type type;
    SourceColumn shown; /* but for its place in the key */
    bool has_default;   /* other than NULL */
    /* It says less than DDL does, as a decimal with no precision. Where the table has the column
     * with the same `shown.type_name`, `read` gets a copy with the column's `type` and `shown`. */
    bool is_vague;
    bool lacks_precision; /* a decimal that was given the most */
    bool is_respelled;    /* its text may lack something of the database's */
    bool may_be_cut;      /* a time that comes in milliseconds, whatever the database has */
    ValueReader *read;
    const void *detail; /* the reader's own */
};

/* It lasts as long as its decoder, so the same address means the same columns. A row has its values
 * by name, and most often in this order. */
typedef struct {
    const ShapeField *fields;
    size_t count;
} Shape;

static inline bool shape_has(const Shape *shape, Slice name)
{
    for (size_t i = 0; i < shape->count; i++)
        if (slice_is(name, shape->fields[i].name))
            return true;
    return false;
}

#endif
