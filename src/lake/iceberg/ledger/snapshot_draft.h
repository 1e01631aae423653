/* A snapshot on its way to a commit. Its manifests, four at most, are written once. Its list is
 * written anew for each base that it is tried on. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_SNAPSHOT_DRAFT_H
#define WALBERG_LAKE_ICEBERG_LEDGER_SNAPSHOT_DRAFT_H

#include "lake/iceberg/ledger/ledger.h"
#include "lake/iceberg/metadata/manifest.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "lake/iceberg/metadata/summary.h"

/* Fill in the first three and the snapshot's id, and zero the rest. */
typedef struct {
    Store *store;
    ManifestSchema schema; /* set before each write */
    const FileChange *change;

    NewSnapshot snapshot; /* as last written */
    ManifestList list;

    Arena arena;
    ChangeTally tally;
    ManifestList own; /* the new manifests */
    bool has_manifests;
} SnapshotDraft;

int64_t snapshot_draft_new_id(void);

/* Stores what a commit on `base`, whose manifests are `base_list`, needs. Any earlier base must be
 * known not to have taken the draft. If the change removes all files, reset the draft for a base
 * with other ones. `stamp` goes into the summary. */
MUST_CHECK bool snapshot_draft_write(SnapshotDraft *draft, const TableMetadata *base,
                                     const ManifestList *base_list, Properties stamp, Error *err);

/* Removes what it stored, as far as the store lets it, and starts over. No commit may name it. */
void snapshot_draft_reset(SnapshotDraft *draft);

void snapshot_draft_free(SnapshotDraft *draft);

#endif
