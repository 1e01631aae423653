/* What other engines have done to a table since our last commit. A rollback leaves the table's
 * properties as they are, so the position in them would claim changes that the rows no longer hold.
 */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_HISTORY_H
#define WALBERG_LAKE_ICEBERG_LEDGER_HISTORY_H

#include "lake/iceberg/metadata/metadata.h"

/* In the summary of our side commits. Whatever their operation, they are not another engine's. */
#define SIDE_COMMIT_KEY "walberg.upkeep"

typedef enum {
    ANCESTRY_DESCENDS,
    ANCESTRY_DIVERGES,
    ANCESTRY_UNKNOWN, /* the snapshots in between have expired, and no metadata file has them */
} Ancestry;

typedef struct {
    Ancestry ancestry;
    int64_t altered_by; /* the newest snapshot on the way that changed rows; 0 if none did */
} Lineage;

/* Whether the current snapshot is, or descends from, the one with this id and sequence number.
 * Snapshots that have expired are looked up in earlier metadata files. */
MUST_CHECK bool history_trace(Store *store, const TableMetadata *metadata, int64_t snapshot_id,
                              int64_t sequence_number, Lineage *out, Error *err);

#endif
