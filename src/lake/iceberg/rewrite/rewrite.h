/* Writes the live rows of some data files into new ones: partitioned and sorted as the shape says,
 * of the target size, and within work_bytes. It changes none of its inputs. */
#ifndef WALBERG_LAKE_ICEBERG_REWRITE_REWRITE_H
#define WALBERG_LAKE_ICEBERG_REWRITE_REWRITE_H

#include "lake/iceberg/index/run.h"
#include "lake/iceberg/rows/row_shape.h"
#include "lake/upkeep.h"

typedef struct {
    const TableContext *context;
    RowShape *shape;
    /* Those of one partition stand together, oldest first. They may be of any spec. */
    const DataFileList *inputs;
    RowFilter filter;
    bool keeps_lineage; /* the table has format 3 */
    bool is_indexed;
    bool is_mapped;
    Pool *helpers; /* threads that it may use beside the caller's; may be NULL */
} RewriteOrder;

typedef struct RowMap RowMap;

/* Zeroed is empty. */
typedef struct {
    DataFileList files; /* unsealed; none if no row was left */
    Run *run;    /* of them all, in their order; NULL if there are none, or none was asked for */
    RowMap *map; /* NULL unless it was asked for */
    uint64_t filtered_count;
} Rewrite;

/* Free `out` whatever the result. */
MUST_CHECK bool rewrite_files(const RewriteOrder *order, Rewrite *out, Error *err);

/* Removes the run, and the files that are still unsealed. */
void rewrite_free(Rewrite *rewrite, const TableContext *context);

/* Visits the places that rows have gone to. `rows` has a bitmap or NULL for each input, and
 * `output` counts in the rewrite's files. Rows that were not written are passed over. It holds up a
 * round, so it must be quick, and it may be called again. */
typedef void RowMapVisit(void *context, size_t output, uint32_t row);
void row_map_follow(const RowMap *map, const roaring_bitmap_t *const *rows, RowMapVisit *visit,
                    void *context);

#endif
