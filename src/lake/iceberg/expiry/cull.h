/* Chooses the snapshots to expire, from the metadata alone. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_CULL_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_CULL_H

#include "lake/expiry.h"
#include "lake/iceberg/metadata/metadata.h"
#include "lake/thinning.h"

typedef struct {
    ThinningRule thinning;
    const SnapshotPins *pins; /* may be NULL */
    bool pins_may_lag;        /* checkpoints that were written since may name later snapshots */
} CullRules;

/* Zeroed is empty; free `ids.items`. */
typedef struct {
    LIST(int64_t) ids; /* sorted */
    bool has_outdated;
} Cull;

/* False where gc.enabled says that the table's files may be another's too. */
bool cull_is_allowed(const TableMetadata *metadata);

Cull cull_choose(const TableMetadata *metadata, const CullRules *rules);
bool cull_has(const Cull *cull, int64_t snapshot_id);

#endif
