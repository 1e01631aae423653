/* A run of whole source transactions that is committed together. The receiver fills it in, the
 * encoders write its files, and the committer takes it once they are done. */
#ifndef WALBERG_PIPELINE_ROUND_H
#define WALBERG_PIPELINE_ROUND_H

#include "base/thread.h"
#include "pipeline/mirror.h"
#include "pipeline/quarantine.h"

typedef struct {
    Mirror *mirror;
    char *position; /* the round's, or the table's own where that is later */
    bool is_copy;   /* this round swaps a copy in */
    uint64_t copied_rows;
    TableDelta *delta;       /* set by the encoder */
    SourceNotes description; /* set by the verifier */
} RoundTable;

typedef struct {
    char *position; /* these two are NULL where there is no stream */
    char *evidence;
    LIST(RoundTable) tables;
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
