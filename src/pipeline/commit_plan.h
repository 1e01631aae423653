/* What one round commits to the lake. Zeroed is empty. */
#ifndef WALBERG_PIPELINE_COMMIT_PLAN_H
#define WALBERG_PIPELINE_COMMIT_PLAN_H

#include "lake/lake.h"

/* The order in which a lake that is not atomic makes them visible. */
typedef enum {
    STAGE_QUARANTINE,
    STAGE_COMPANIONS, /* see mirror.h */
    STAGE_TABLES,
    STAGE_CHECKPOINT,
} Stage;

typedef struct {
    Arena arena;
    LIST(TableCommit) commits;
} CommitPlan;

/* In the order of the stages. Copies `update`, and takes over `delta`, which may be NULL. */
void commit_plan_add(CommitPlan *plan, Stage stage, Table *table, TableDelta *delta,
                     const StampUpdate *update);

/* The same with what the table has adopted. */
MUST_CHECK bool commit_plan_seal(CommitPlan *plan, Stage stage, Table *table,
                                 const StampUpdate *update, Error *err);

/* Gives the table's commit another update. Returns false if the plan has none for it. */
bool commit_plan_restamp(CommitPlan *plan, const Table *table, const StampUpdate *update);

/* Drops the commits, and removes their files. */
void commit_plan_clear(CommitPlan *plan);

MUST_CHECK bool commit_plan_run(CommitPlan *plan, Lake *lake, Error *err);

/* Whether a commit of that stage was made, or may have been. */
bool commit_plan_has_reached(const CommitPlan *plan, Stage stage);

/* Removes the files that were not committed, side by side on `pool`, which may be NULL. */
void commit_plan_free(CommitPlan *plan, Pool *pool);

#endif
