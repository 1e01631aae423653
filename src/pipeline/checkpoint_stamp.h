/* The notes in the stamp of the checkpoints table. */
#ifndef WALBERG_PIPELINE_CHECKPOINT_STAMP_H
#define WALBERG_PIPELINE_CHECKPOINT_STAMP_H

#include "pipeline/checkpoints.h"

#define NOTE_JOINING "joining"
#define NOTE_EVIDENCE "evidence"
#define NOTE_GAP "gap"

/* As they are stored. Each is NULL if it is empty. */
typedef struct {
    const char *behind;
    const char *joining;
    const char *answers;
} StampLists;

/* These two also take checkpoints that have no table. */
void checkpoint_stamp_read_numbers(Checkpoints *checkpoints);
int64_t checkpoint_stamp_era(const Checkpoints *checkpoints);

/* Adds the tables that are behind or joining, and sorts the roll. */
MUST_CHECK bool checkpoint_stamp_read_lists(const Checkpoints *checkpoints, Roll *roll, Error *err);

/* Whether it has these already. */
bool checkpoint_stamp_is(const Checkpoints *checkpoints, const char *position, StampLists lists);

/* Plans a commit of the rows so far, with these and the numbers. */
MUST_CHECK bool checkpoint_stamp_plan(Checkpoints *checkpoints, const char *position,
                                      const char *evidence, StampLists lists, CommitPlan *plan,
                                      Error *err);

#endif
