/* What a commit is to do to a table's files, and how that is taken from a FileSet. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_ROW_DELTA_H
#define WALBERG_LAKE_ICEBERG_ROWS_ROW_DELTA_H

#include "lake/iceberg/files/file_set.h"
#include "lake/iceberg/rows/row_shape.h"

/* Zeroed is empty. */
typedef struct {
    bool removes_all;
    bool is_recast;
    bool keeps_rows;
    LIST(WrittenFile *) files;
    LIST(const WrittenFile *) borrowed; /* new too, but their owner frees or removes them */
    LIST(LiveFile) removed;
    SchemaTrail schemas;            /* empty if the schema stayed */
    const Arrangement *arrangement; /* NULL if it stayed */
    Arena arena;
} RowDelta;

bool row_delta_is_empty(const RowDelta *delta);

/* It borrows from the delta. */
FileChange row_delta_change(const RowDelta *delta, Arena *arena);

/* Leaves it empty. */
void row_delta_free(RowDelta *delta, const TableContext *context, bool removes_files);

typedef enum {
    FILED_BY_PARTITION, /* so that their number does not grow with the table */
    FILED_BY_TARGET,    /* where a data file has many; readers then open only what they need */
    FILED_AS_VECTORS,
} Filing;

/* Moves into the delta the files that are marked as gone and those that are unsealed, and writes
 * the deletes that no file holds yet. Vectors need all their targets' positions to be noted. */
MUST_CHECK bool row_delta_take(RowDelta *delta, FileSet *set, const TableContext *context,
                               Filing filing, Error *err);

#endif
