/* Decides how a rewrite reads each input: alone, as a sorted stream into the merge, or queued, with
 * the others of its group and through the sorter. */
#ifndef WALBERG_LAKE_ICEBERG_REWRITE_REWRITE_PLAN_H
#define WALBERG_LAKE_ICEBERG_REWRITE_REWRITE_PLAN_H

#include "lake/iceberg/rewrite/rewrite.h"

/* Each part gets work_bytes divided by its number here. The rest is for blocks on their way. */
typedef enum {
    REWRITE_PARQUET = 4,
    REWRITE_SORTER = 4,
    REWRITE_STREAMS = 4,
    REWRITE_QUEUE = 8,
    REWRITE_KEYS = 16,
    REWRITE_MAP = 32,
} RewriteShare;

typedef LIST(size_t) InputNumbers;

/* Inputs whose rows are sorted together: those of a partition, or all if some are of another spec.
 */
typedef struct {
    Slice partition;
    uint64_t live_count;
    InputNumbers alone;
    InputNumbers queued; /* in their order */
} RewriteGroup;

/* Zeroed is empty. Inputs with no live row are in no group. */
typedef struct {
    bool is_repartitioned;
    LIST(RewriteGroup) groups;
} RewritePlan;

/* It may read the sort columns of large inputs. Free `out` whatever the result. */
MUST_CHECK bool rewrite_plan_make(const RewriteOrder *order, RewritePlan *out, Error *err);
void rewrite_plan_free(RewritePlan *plan);

#endif
