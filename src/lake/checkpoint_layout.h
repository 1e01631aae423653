/* What the pipeline keeps in the lake for readers to go by: the table of checkpoints, which has a
 * row for each checkpoint and table, and the notes that say where a table stands. */
#ifndef WALBERG_LAKE_CHECKPOINT_LAYOUT_H
#define WALBERG_LAKE_CHECKPOINT_LAYOUT_H

#include "row/schema.h"

#define CHECKPOINTS_TABLE "checkpoints"

/* Of that table: the number of the pipeline's newest checkpoint, or 0. */
#define NOTE_LAST_CHECKPOINT "last-checkpoint"
/* Those before this one no longer count. It is past the newest while no table is in step. */
#define NOTE_FIRST_CHECKPOINT "first-checkpoint"
/* What sync was last told to mirror, and how. */
#define NOTE_OPTIONS "options"
/* The source's slot that it follows. */
#define NOTE_SLOT "slot"
/* The tables that the pipeline's position has moved on without. */
#define NOTE_BEHIND "behind"
/* The tables that --copy only has made, and that no log has taken on yet. */
#define NOTE_COPIES "copies"

/* Of a mirror. */
#define NOTE_STATE "state"
#define STATE_COPYING "copying"
#define STATE_COPIED "copied"      /* by --copy only, so it is in no checkpoint */
#define STATE_BEHIND "behind"      /* it keeps its last good snapshot, and is in no checkpoint */
#define STATE_RETIRED "retired"    /* its source table is no longer followed */
#define NOTE_CAUSE "cause"         /* why it is behind or retired */
#define NOTE_CURE "cure"           /* what a person must do, if anything */
#define NOTE_COPIED_AT "copied-at" /* the position of its last whole copy */

/* Of both: how often the pipeline has started over after a gap. Absent for never. */
#define NOTE_ERA "era"

enum {
    CHECKPOINT_PIPELINE,
    CHECKPOINT_NUMBER,
    CHECKPOINT_POSITION,
    CHECKPOINT_CREATED_AT,
    CHECKPOINT_SOURCE_TABLE,
    CHECKPOINT_NAMESPACE,
    CHECKPOINT_NAME,
    CHECKPOINT_UUID,
    CHECKPOINT_SNAPSHOT,
    CHECKPOINT_TABLE_POSITION,
};

/* With no ids. */
extern const Schema checkpoint_schema;

#endif
