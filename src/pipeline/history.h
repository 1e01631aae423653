/* The history: a table with a row for each change to a table's schema, and for each copy.
 *
 * A round commits to it before the tables, so that a crash loses no record. pipeline/ahead.h says
 * how the replay then doubles none. */
#ifndef WALBERG_PIPELINE_HISTORY_H
#define WALBERG_PIPELINE_HISTORY_H

#include "pipeline/ahead.h"
#include "pipeline/commit_plan.h"
#include "pipeline/system_table.h"

/* Zeroed is closed. For one thread at a time. */
typedef struct {
    TableName name;
    const char *pipeline;
    const Source *source;
    Table *table;
    int64_t last_id; /* 0 if the pipeline has no record */
    Ahead ahead;
} History;

/* Makes the table if need be. */
MUST_CHECK bool history_open(History *history, Lake *lake, const char *space, const char *pipeline,
                             const Source *source, Error *err);
void history_close(History *history);

/* Goes on from the table as last seen, which a peer may have written. */
MUST_CHECK bool history_reread(History *history, Error *err);

/* One table's changes in one round. */
typedef struct {
    const char *label;
    TableName name;
    const char *uuid; /* NULL if there is no such table in the lake */
    /* The table counts its changes, in a note that it commits together with them. So this is the
     * same when a round is replayed, and otherwise more by the count of the last entry. A table
     * that is failing commits nothing, and goes by the number of the last checkpoint. */
    int64_t first_number;
    const SchemaChanges *changes;
} HistoryEntry;

/* Adds the records that are new to the plan, in STAGE_QUARANTINE. A table has one entry at most.
 * With no changes it adds nothing. If the plan then fails, only closing is left. */
MUST_CHECK bool history_plan(History *history, const HistoryEntry *entries, size_t count,
                             CommitPlan *plan, Error *err);

/* Says that a table has committed its changes below `next_number`, which keeps the history's notes
 * small. It may be left out. */
void history_settle(History *history, const char *uuid, int64_t next_number);

/* Tells of the changes to columns and keys. */
void history_log(const HistoryEntry *entry);

#endif
