/* A schema, and what follows from it for writing rows and their keys. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_ROW_SHAPE_H
#define WALBERG_LAKE_ICEBERG_ROWS_ROW_SHAPE_H

#include "lake/arrangement.h"
#include "lake/iceberg/index/key.h"
#include "lake/iceberg/index/run_folder.h"
#include "lake/iceberg/metadata/content_file.h"

typedef struct {
    Arena arena;
    Content content; /* of its files: data, or equality deletes */
    Schema schema;
    Arrangement arrangement;
    Schema file_schema; /* with the names that data files use */
    KeyCodec codec;
    RunFolder folder; /* the table's, whose texts it borrows, for runs of this codec's keys */
} RowShape;

/* For data. It copies the schema and the arrangement. */
void row_shape_init(RowShape *shape, const Schema *schema, const Arrangement *arrangement,
                    uint64_t seed, const RunFolder *folder);
void row_shape_free(RowShape *shape);

/* The schemas that a round has passed through, in order. Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(Schema) list;
} SchemaTrail;

/* Adds a copy. */
void schema_trail_add(SchemaTrail *trail, const Schema *schema);

/* Leaves it empty. */
void schema_trail_free(SchemaTrail *trail);

#endif
