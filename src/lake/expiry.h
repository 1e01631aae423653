/* All that removes, through the table format seam: old rows of logs, old snapshots, the files that
 * only those had, and files that nothing names. A table may forbid all but the first.
 *
 * Any step may be cut short. It then leaves files, which a later one removes. */
#ifndef WALBERG_LAKE_EXPIRY_H
#define WALBERG_LAKE_EXPIRY_H

#include "lake/upkeep.h"

typedef struct {
    int64_t snapshots_ms;
    int64_t changes_ms;       /* 0 for ever */
    int64_t removal_delay_ms; /* from a snapshot's expiry until its files go */
    int64_t orphan_age_ms;
} Retention;

/* The snapshots, of any table, that checkpoints name. Zeroed is none; free `items`. */
typedef LIST(int64_t) SnapshotPins;

typedef struct {
    Retention retention;
    const SnapshotPins *pins; /* sorted; NULL for none */
    bool is_streamed;         /* readers follow it snapshot by snapshot, as they do a change log */
    /* The timestamp column by which rows go after retention.changes_ms; NULL if they stay. */
    const char *dated_by;
    /* Of a shared table: the column that names each row's pipeline. Only our rows go. */
    const char *signed_by;
} ExpiryRules;

typedef struct {
    uint64_t checkpoints;
    uint64_t rows; /* of change logs and the quarantine */
    uint64_t snapshots;
    FileTotal expired_files; /* of snapshots whose removal delay has passed */
    FileTotal orphans;
} ExpiryReport;

/* For a table that is only appended to, on the commit side. It rewrites the files that have rows to
 * drop, and leaves the stamp alone. The table stays good for use after a failure. */
MUST_CHECK bool table_drop_rows(Table *table, RowFilter filter, Error *err);

/* The two below wait for their work, on the commit side. They add to `report`, also when they fail.
 * A dry run changes nothing, and reports what would go. */

/* Thins one pipeline's rows in the table of checkpoints, and gives the pins of all that remain.
 * Call it first, and expire no table if it fails. */
MUST_CHECK bool table_thin_checkpoints(Table *table, const char *pipeline, Retention retention,
                                       bool is_dry_run, SnapshotPins *pins, ExpiryReport *report,
                                       Error *err);

/* For a guest. It drops old rows, expires snapshots, and removes their files and the orphans. */
MUST_CHECK bool table_expire(Table *table, const ExpiryRules *rules, bool is_dry_run,
                             ExpiryReport *report, Error *err);

/* The rest is for work beside ingest, on the commit side. The table stays good for use after a
 * failure, and the work falls due again later. The questions cost no input. */

/* Whether enough snapshots may go to be worth fresh pins. It does not look at those of `rules`. */
bool table_snapshots_are_due(Table *table, const ExpiryRules *rules);

/* Expires them in one commit, unless they are few and can wait. */
MUST_CHECK bool table_expire_snapshots(Table *table, const ExpiryRules *rules, Error *err);

/* Rows and files are removed on the lake's own threads. table_tend_removal starts what is due, and
 * commits what has ended. Dropped rows come as a result of upkeep. */
bool table_removal_is_due(const Table *table, const ExpiryRules *rules);
MUST_CHECK bool table_tend_removal(Table *table, const ExpiryRules *rules, Error *err);
bool table_removal_is_under_way(const Table *table);

#endif
