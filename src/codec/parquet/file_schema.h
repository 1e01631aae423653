/* Reads a file's schema, and finds the fields of a table in it. */
#ifndef WALBERG_CODEC_PARQUET_FILE_SCHEMA_H
#define WALBERG_CODEC_PARQUET_FILE_SCHEMA_H

#include "codec/parquet/conversion.h"
#include "codec/parquet/outline.h"
#include "codec/thrift.h"

/* A list or a struct on the way from a field down to a primitive. */
typedef struct {
    uint32_t member;    /* of a struct: the next step's place in the table's type */
    uint8_t definition; /* less is NULL; a list has elements if there is more */
    uint8_t repetition; /* of a list's elements but the first; 0 for a struct */
} LeafStep;

/* A column of the file that holds a field, or a primitive within one. */
typedef struct {
    const Field *field;
    size_t column; /* its number among the chunks of a row group */
    PhysicalType physical;
    Conversion conversion;
    uint32_t definition_max;
    uint32_t repetition_max;
    const LeafStep *steps;
    size_t depth;
    Type spine; /* the field's type, with only those members that lead here */
} Leaf;

typedef struct {
    Leaf *leaves; /* in the file's order */
    size_t leaf_count;
    size_t column_count;
} FileSchema;

/* `elements` is at the footer's list of schema elements. Optional fields and members that the file
 * lacks get no leaf. */
MUST_CHECK bool file_schema_read(ThriftReader *elements, const Schema *schema, Arena *arena,
                                 FileSchema *out, Error *err);

/* From the same place, all of the schema. */
MUST_CHECK bool file_schema_outline(ThriftReader *elements, Arena *arena, Outline *out, Error *err);

#endif
