/* Runs a table's compactions beside its ingest. The calls mean what those of lake/upkeep.h mean. */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_TENDER_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_TENDER_H

#include "lake/iceberg/upkeep/compaction.h"

enum {
    TENDED_EFFORTS = EFFORT_HEAVY + 1
};

/* The threads of one lake, and the memory of each. Tables take turns on them. */
typedef struct {
    Pool *pools[TENDED_EFFORTS];
    size_t work_bytes[TENDED_EFFORTS];
} Crew;

Crew crew_create(size_t memory_bytes);
void crew_free(Crew *crew);

typedef struct Tender Tender;

/* Both must outlive it. */
Tender *tender_create(const Crew *crew, const TableRows *rows);

/* Stops its work, and removes what that wrote. End the results that were taken first. */
void tender_close(Tender *tender);

/* It lists a compaction's files and makes its choice, in place of the policy. */
typedef struct {
    bool (*choose)(void *context, Compaction *compaction, Error *err);
    void *context;
} Chooser;

/* Starts a heavy compaction, unless one is under way. It is tried once. The context must last until
 * another is taken, or the tender is closed. */
MUST_CHECK bool tender_order(Tender *tender, Chooser chooser);

/* For the commit side. Other files are due under another arrangement, so it looks again. */
void tender_note_arranged(Tender *tender);

void tender_tend(Tender *tender);
bool tender_is_under_way(Tender *tender);
bool tender_has_result(Tender *tender);

/* NULL if there is none. Its files stay barred to other compactions until it is ended. */
Compaction *tender_take(Tender *tender);

typedef enum {
    OUTCOME_COMMITTED,
    OUTCOME_IN_DOUBT,
    OUTCOME_DROPPED,
} Outcome;

static inline Outcome outcome_of(bool is_made, bool may_be_made)
{
    if (is_made)
        return OUTCOME_COMMITTED;
    return may_be_made ? OUTCOME_IN_DOUBT : OUTCOME_DROPPED;
}

/* Any thread. */
void tender_end(Tender *tender, Compaction *result, Outcome outcome);

#endif
