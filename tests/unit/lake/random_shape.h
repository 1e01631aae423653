/* A table's columns, and random changes to them. */
#ifndef WALBERG_TESTS_LAKE_RANDOM_SHAPE_H
#define WALBERG_TESTS_LAKE_RANDOM_SHAPE_H

#include "unit/lake/numbered_rows.h"

typedef struct {
    Field fields[NUMBERED_COLUMNS_MAX];
    size_t key_count; /* the first fields */
    size_t field_count;
    size_t work_bytes;
    bool evolves;
} Shape;

static inline Schema shape_schema(Shape *shape)
{
    return (Schema){shape->fields, shape->field_count};
}

/* An optional column of a type as type_parse_nested takes it. */
Field shape_field(Rig *rig, const char *name, const char *type);

/* Makes one change that needs no copy, or none, to the shape and to its rows. */
void shape_evolve(Shape *shape, NumberedRows *rows, Rig *rig, uint64_t *random);

/* Gives it another key and other columns, some of them under the old ids. */
void shape_replace(Shape *shape, Rig *rig, uint64_t *random);

#endif
