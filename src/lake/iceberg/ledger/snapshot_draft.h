/* A snapshot on its way to a commit. Its list is written anew for each base that it is tried on.
 * Its manifests are written once, unless they hold files of the base. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_SNAPSHOT_DRAFT_H
#define WALBERG_LAKE_ICEBERG_LEDGER_SNAPSHOT_DRAFT_H

#include "lake/iceberg/ledger/ledger.h"
#include "lake/iceberg/ledger/live_files.h"
#include "lake/iceberg/metadata/metadata_update.h"
#include "lake/iceberg/metadata/summary.h"

/* Fill in the first four and the snapshot's id, and zero the rest. */
typedef struct {
    Store *store;
    Cache *cache; /* as in a ManifestSource */
    const FileChange *change;
    bool merges_when_due;

    NewSnapshot snapshot; /* as last written */
    ManifestList list;
    FilesDigest removed;

    Arena arena;
    ChangeTally tally;
    ManifestList own; /* the new manifests */
    bool is_portable; /* they are all stored, and would do for another base */
} SnapshotDraft;

int64_t snapshot_draft_new_id(void);

/* Stores what a commit on `base`, whose manifests are `base_list`, needs. `shape` is the table's
 * after that commit: reset the draft for one with other ids. Any earlier base must be known not to
 * have taken the draft. `stamp` goes into the summary. It fails as carry_over does. */
MUST_CHECK bool snapshot_draft_write(SnapshotDraft *draft, const TableMetadata *base,
                                     const ManifestList *base_list, const TableShape *shape,
                                     Properties stamp, Error *err);

/* Turns the digest of the base's files into that of the snapshot's. */
void snapshot_draft_apply(const SnapshotDraft *draft, FilesDigest *digest);

/* Removes what it stored, as far as the store lets it, and starts over. No commit may name it. */
void snapshot_draft_reset(SnapshotDraft *draft);

void snapshot_draft_free(SnapshotDraft *draft);

#endif
