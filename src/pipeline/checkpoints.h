/* The checkpoints table: a position, and each table's snapshot at it. A reader that takes its
 * snapshots from one checkpoint never sees half a transaction.
 *
 * The table's stamp holds the pipeline's own position. Every table of the stream has all its
 * changes up to there, and the source is never told of more. */
#ifndef WALBERG_PIPELINE_CHECKPOINTS_H
#define WALBERG_PIPELINE_CHECKPOINTS_H

#include "pipeline/mirror.h"

/* Where a table stands. */
typedef struct {
    const char *position; /* NULL while it is being copied */
    int64_t snapshot_id;
} Standing;

typedef struct {
    char *position;
    int64_t snapshot_id;
} Recorded;

/* Zeroed is closed. For one thread at a time. */
typedef struct {
    TableName name;
    const char *pipeline;
    const Source *source;
    Table *table;
    int64_t last_number;  /* 0 if there is none */
    int64_t first_number; /* earlier ones are from before the pipeline started over */
    Recorded *recorded;   /* each table's standing in the last checkpoint; zeroed if it had none */
    size_t table_count;
} Checkpoints;

/* Changes nothing. Call it before the tables are opened, so that they can only be newer. */
MUST_CHECK bool checkpoints_open(Checkpoints *checkpoints, Lake *lake, const char *space,
                                 const char *pipeline, const Source *source, Error *err);
void checkpoints_close(Checkpoints *checkpoints);

/* NULL if there is none for this source. Valid until the next commit. */
const char *checkpoints_position(const Checkpoints *checkpoints);
const char *
checkpoints_evidence(const Checkpoints *checkpoints); /* the source's, for that position */

/* Fails with ERROR_GAP if a table that resumes is older than the last checkpoint says. */
MUST_CHECK bool checkpoints_check(Checkpoints *checkpoints, const Mirror *mirrors, Error *err);

/* Makes the table if need be, and fences earlier processes. Unless `resuming`, the pipeline starts
 * over at `position`. */
MUST_CHECK bool checkpoints_begin(Checkpoints *checkpoints, Lake *lake, const char *position,
                                  const char *evidence, bool resuming, Error *err);

/* Plans to store the pipeline's position, after commits that leave the mirrors at `standings`. It
 * adds a checkpoint if a table has moved since the last one, and none is ahead of `position`.
 * Tables that are still being copied are left out. If the plan then fails, only closing is left. */
MUST_CHECK bool checkpoints_plan(Checkpoints *checkpoints, const Mirror *mirrors,
                                 const Standing *standings, const char *position,
                                 const char *evidence, CommitPlan *plan, Error *err);

#endif
