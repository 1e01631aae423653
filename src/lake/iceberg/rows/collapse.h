/* Works out what a stretch of changes comes to: it deletes the stored rows that they replace or
 * remove, and finds which of their own rows are left to write. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_COLLAPSE_H
#define WALBERG_LAKE_ICEBERG_ROWS_COLLAPSE_H

#include "lake/iceberg/rows/table_rows.h"
#include "row/changes.h"

typedef enum {
    VERSION_NONE,
    VERSION_IN_BATCH, /* `row` is an earlier row of the stretch, counted in the whole batch */
    VERSION_STORED,   /* `row` is in `file` */
} VersionKind;

/* Where one version of a row is. */
typedef struct {
    DataFile *file;
    uint32_t row;
    VersionKind kind;
} Version;

/* The stretch holds no CHANGE_TRUNCATE, and does not start with a CHANGE_MOVE. */
typedef struct {
    const ChangeBatch *changes;
    size_t first;
    size_t count;
    bool needs_versions; /* some value is unchanged */

    uint32_t *survivors; /* rows of the batch, rising */
    size_t survivor_count;
    Version *previous; /* for each row of the stretch, the version that it takes the place of */
    uint64_t missing_count;
} Collapse;

/* The caller sets the first four fields, and frees the collapse whatever the result. */
MUST_CHECK bool collapse_changes(Collapse *collapse, TableRows *rows, Error *err);
void collapse_free(Collapse *collapse);

#endif
