/* How a pipeline's stamp and notes are kept in a table's properties. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_STAMP_PROPERTIES_H
#define WALBERG_LAKE_ICEBERG_LEDGER_STAMP_PROPERTIES_H

#include "base/arena.h"
#include "lake/iceberg/metadata/metadata.h"
#include "lake/stamp.h"

#define STAMP_PREFIX "walberg."
#define STAMP_KEY_OWNER "owner" /* these three follow a pipeline's prefix */
#define STAMP_KEY_POSITION "position"
#define STAMP_KEY_SOURCE "source"

/* The version of this layout. It is one key for all pipelines. */
#define STAMP_FORMAT_KEY STAMP_PREFIX "format-version"
#define STAMP_FORMAT_VERSION "1"

/* The texts of one that was read borrow from the metadata. */
typedef struct {
    Stamp stamp;
    /* Random, and new with each commit. It tells apart two commits that leave the same stamp, and
     * shows whether one with a lost reply was made. */
    const char *commit_id;
    /* Of an owned table: the snapshot that was current after that commit, or 0. */
    int64_t snapshot_id;
    int64_t sequence_number;
    int64_t altered_by; /* another engine's snapshot that changed rows since the last copy, or 0 */
} StoredStamp;

/* What the keys of a pipeline start with. */
const char *stamp_prefix(const char *pipeline, TableSharing sharing, Arena *arena);

/* Fails with ERROR_DECISION for a stamp that is malformed, or in the layout of a later version. */
MUST_CHECK bool stamp_read(const TableMetadata *metadata, const char *prefix, StoredStamp *out,
                           Error *err);
const char *stamp_read_note(const TableMetadata *metadata, const char *prefix, const char *key);

bool stamp_equal(const StoredStamp *a, const StoredStamp *b);

/* For a snapshot's summary. */
Properties stamp_summary(const Stamp *stamp, const char *prefix, Arena *arena);

/* For the table: `first`, then the stamp, then the notes. NULL values are keys to remove. */
Properties stamp_properties(Properties first, const StoredStamp *stored, Properties notes,
                            const char *prefix, Arena *arena);

#endif
