/* The checkpoints table: a position, and each table's snapshot at it. A reader that takes its
 * snapshots from one checkpoint never sees half a transaction.
 *
 * The table's stamp holds the pipeline's own position. Every table of the stream has all its
 * changes up to there, unless the stamp lists it as behind, and the source is never told of more.
 * Any other that is missing from the last checkpoint is listed as joining, from before it is made.
 * So a start finds each table, also one whose source has gone meanwhile.
 */
#ifndef WALBERG_PIPELINE_CHECKPOINTS_H
#define WALBERG_PIPELINE_CHECKPOINTS_H

#include "pipeline/peers.h"
#include "pipeline/round.h"

/* Zeroed is closed. For one thread at a time. */
typedef struct {
    TableName name;
    const char *pipeline;
    const char *options;
    const Source *source;
    Table *table;
    int64_t last_number;  /* 0 if there is none */
    int64_t first_number; /* earlier ones are from before the pipeline started over */
    size_t row_count;     /* of the last one */
    int64_t own_number;   /* the last that we wrote, or found at the start */
    size_t own_count;     /* of our tables in that */
    bool is_owed;         /* one has been planned, and not yet committed */
    bool is_shared;
    Peers peers; /* only if it is shared */

    /* These stay as they are once the session runs. */
    int64_t era; /* see gaps.h */
    char *gap;
    char *position;
    char *copies; /* that note */
    int64_t start_number;
    bool is_of_other_source;
} Checkpoints;

/* Changes nothing. Call it before the tables are opened, so that they can only be newer. */
MUST_CHECK bool checkpoints_open(Checkpoints *checkpoints, Lake *lake, const PipelineConfig *config,
                                 const Source *source, Error *err);
void checkpoints_close(Checkpoints *checkpoints);

/* As the session began. NULL if there is none for this source. */
const char *checkpoints_position(const Checkpoints *checkpoints);

/* The source's, for that position. Valid until the next commit. */
const char *checkpoints_evidence(const Checkpoints *checkpoints);

/* The slot that the pipeline last followed, or NULL. Valid until the next commit. */
const char *checkpoints_slot(const Checkpoints *checkpoints);

/* Whether they have a position, or have given it up to start over with this source. */
bool checkpoints_have_begun(const Checkpoints *checkpoints);

/* What ended the era before this one. */
const char *checkpoints_gap(const Checkpoints *checkpoints);

/* Adds the tables that the pipeline had: those of its last checkpoint, and those that are listed.
 * While it has no position, they have none either. */
MUST_CHECK bool checkpoints_read_roll(Checkpoints *checkpoints, Roll *roll, Error *err);

/* Where they are shared: says which of that roll are this process's. */
void checkpoints_adopt(Checkpoints *checkpoints, const Roll *own);

/* Adds the tables that are listed as copies, as handover.h describes, and sorts the roll. */
MUST_CHECK bool checkpoints_read_copies(const Checkpoints *checkpoints, Roll *roll, Error *err);

/* Replaces that list, and leaves the position. Once another process has changed it in turn,
 * checkpoints_plan fails with ERROR_RETRY. */
MUST_CHECK bool checkpoints_store_copies(Checkpoints *checkpoints, Lake *lake, const Roll *roll,
                                         Error *err);

/* Begins the era, and gives up the position. `behind` is as roll_format_behind gives it. */
MUST_CHECK bool checkpoints_start_over(Checkpoints *checkpoints, Lake *lake, int64_t era,
                                       const char *gap, const char *behind, Error *err);

/* Makes the table if need be, fences earlier processes, and stores the options and the tables that
 * are about to join. Unless `resuming`, the pipeline starts over at `position`. */
MUST_CHECK bool checkpoints_begin(Checkpoints *checkpoints, Lake *lake, const char *position,
                                  const char *evidence, const MirrorList *enrolled, bool resuming,
                                  Error *err);

/* Plans to store the round's foothold, after commits that leave its current tables at `standings`.
 * It adds a checkpoint of those if one has moved since the last, and none is ahead of the round's
 * position. If the plan then fails, only closing is left, unless they are shared. */
MUST_CHECK bool checkpoints_plan(Checkpoints *checkpoints, const Round *round,
                                 const Standing *standings, CommitPlan *plan, Error *err);
void checkpoints_note_commit(Checkpoints *checkpoints, const Round *round);

#endif
