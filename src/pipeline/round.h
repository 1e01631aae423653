/* A run of whole source transactions that is committed together. The receiver fills it in, the
 * encoders write its files, and the committer takes it once they are done. */
#ifndef WALBERG_PIPELINE_ROUND_H
#define WALBERG_PIPELINE_ROUND_H

#include "base/thread.h"
#include "pipeline/mirror.h"
#include "pipeline/quarantine.h"
#include "pipeline/roll.h"

/* A table that the round commits to, or has something to record of. */
typedef struct {
    Mirror *mirror;
    bool is_written;     /* if not, it has only records for the history */
    bool is_failing;     /* it is then listed as behind */
    MirrorUpdate update; /* its layout is held; with none, it is only marked */
    SchemaChanges changes;
    const char *report; /* for the log, once it is committed; may be NULL */
    TableDelta *delta;  /* set by the encoder */
} RoundTable;

/* A compaction, which is committed after the round. */
typedef struct {
    Mirror *mirror;
    TableDelta *delta; /* set by the encoder; it may stay NULL */
} RoundUpkeep;

/* Zeroed is none. */
typedef struct {
    char *position;
    char *evidence;
} Foothold;

typedef struct {
    Arena arena;
    const char *position; /* NULL where there is no stream */
    /* Where a new session would start. That is the position, unless a table holds the log. */
    Foothold foothold;
    /* How far all values have been looked at. A table that holds may have passed over some. */
    const char *examined;
    LIST(RoundTable) tables;
    LIST(RoundUpkeep) upkeep;
    MirrorList current;    /* the tables that are equal to the source at the position */
    bool skips_checkpoint; /* a table is missing from those for a moment */
    Roll behind;           /* the tables that cannot go on from the foothold */
    MirrorList enrolled;   /* the others that have a table to look after, or are about to */
    const char *answers;   /* the note for resync */
    uint64_t change_count;

    Mutex mutex; /* over the rest */
    Condition settled;
    size_t unfinished_jobs;
    Quarantined quarantined;
} Round;

Round *round_create(void);

/* No job may be unfinished. What was not committed is removed. */
void round_free(Round *round);

void round_begin_job(Round *round);

/* Takes over the records that the job wrote. */
void round_end_job(Round *round, Quarantined *quarantined);

/* Returns once all its jobs have ended. */
void round_wait(Round *round);

#endif
