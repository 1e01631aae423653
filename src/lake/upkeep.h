/* Compaction, through the table format seam. It changes no row, but for those that a filter drops.
 *
 * Beside ingest it runs on the lake's own threads, and its results join the table between two
 * rounds. Rows that were deleted meanwhile are then deleted from the new files. */
#ifndef WALBERG_LAKE_UPKEEP_H
#define WALBERG_LAKE_UPKEEP_H

#include "lake/table.h"

/* Drops rows from the files that are rewritten, on any thread. Zeroed keeps all. */
typedef struct {
    bool (*keeps)(const void *context, const Batch *rows, size_t row);
    const void *context;
} RowFilter;

/* For the commit side, after each commit and now and then. It starts what is due, and waits for
 * nothing. A failure of that work is logged, and it is tried again later. */
void table_tend(Table *table);

/* Any thread may ask these two. Work is under way from table_tend until its result is committed. */
bool table_upkeep_is_under_way(const Table *table);
bool table_upkeep_has_result(const Table *table);

/* For an owned table. It is a call of the row side, with nothing done since the last seal. `*out`
 * takes one result, or is NULL. It is committed like any delta, with the stamp that the table has.
 */
MUST_CHECK bool table_seal_upkeep(Table *table, TableDelta **out, Error *err);

/* For a shared table, on the commit side: commits the results, and leaves the stamp alone. One that
 * another writer has spoiled is dropped. The table stays good for use after a failure. */
MUST_CHECK bool table_commit_upkeep(Table *table, Error *err);

typedef struct {
    uint64_t files;
    uint64_t bytes;
} FileTotal;

typedef struct {
    FileTotal removed_data;
    FileTotal removed_deletes;
    FileTotal added_data; /* these two stay 0 in a dry run */
    FileTotal added_deletes;
    uint64_t deleted_rows; /* that the removed data files held */
    uint64_t manifests_before;
    uint64_t manifests_after;
} CompactionReport;

typedef struct {
    bool is_dry_run;
    /* Called between the commits, on the caller's thread. It may be NULL. */
    void (*on_progress)(void *context, uint64_t done_bytes, uint64_t total_bytes);
    void *context;
} CompactionOrder;

/* For a guest. It rewrites each file that has deleted rows, is too small or too large, or is not
 * partitioned and sorted as the table says, and merges the manifests. Files that are committed
 * meanwhile are left alone. It adds to `report`, also when it fails. */
MUST_CHECK bool table_compact(Table *table, const CompactionOrder *order, CompactionReport *report,
                              Error *err);

#endif
