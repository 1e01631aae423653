/* A file that we write has a column for each primitive in a schema, depth first. */
#ifndef WALBERG_CODEC_PARQUET_LEAF_PATH_H
#define WALBERG_CODEC_PARQUET_LEAF_PATH_H

#include "row/column.h"
#include "row/schema.h"

/* The way from a field down to one of its primitives. All below the field is optional, so a struct
 * adds one to the definition level and a list two. */
typedef struct {
    const Field *field;
    size_t position; /* of the field in the schema */
    Type type;       /* of the primitive */
    uint16_t definition_max;
    uint16_t repetition_max;
    uint32_t members[TYPE_DEPTH_MAX]; /* which one to take, at each depth that is a struct */
} LeafPath;

/* Gives schema_leaf_count of them, which borrow from the schema. The caller frees the array. */
LeafPath *leaf_paths_of(const Schema *schema);

/* One step down, from a list or a struct at `depth`. */
static inline const Column *leaf_path_step(const LeafPath *path, size_t depth, const Column *column)
{
    return column->elements != NULL ? column->elements : &column->members[path->members[depth]];
}

#endif
