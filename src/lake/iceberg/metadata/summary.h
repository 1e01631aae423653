/* The summary of a snapshot. Other engines check their commits against ours by its `operation`:
 * deletes that were labelled as an append would let a compaction bring the rows back. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_SUMMARY_H
#define WALBERG_LAKE_ICEBERG_METADATA_SUMMARY_H

#include "lake/iceberg/metadata/manifest.h"

/* Counts of the files that a commit adds, or that it removes. The arrays go by Content. */
typedef struct {
    uint64_t files[CONTENT_EQUALITY_DELETES + 1];
    uint64_t rows[CONTENT_EQUALITY_DELETES + 1];
    uint64_t vectors; /* which are among the files of position deletes */
    uint64_t bytes;
} FileTally;

/* Zeroed is empty. */
typedef struct {
    FileTally added;
    FileTally removed;
    LIST(uint64_t) partitions; /* hashes, with repeats */
    bool removes_all;
    bool keeps_rows;
} ChangeTally;

void change_tally_add(ChangeTally *tally, const LiveFile *file);
void change_tally_remove(ChangeTally *tally, const LiveFile *file);
void change_tally_free(ChangeTally *tally);

/* `list` holds the manifests of the new snapshot. The keys of `extra` are added unless NULL. */
Properties summary_build(const ChangeTally *change, const Snapshot *parent,
                         const ManifestList *list, Properties extra, Arena *arena);

#endif
