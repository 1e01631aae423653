/* Which of a series of states to keep, be they snapshots or checkpoints. The newest stay unbroken.
 * Of the others those stay that were in force at the ticks of a clock, whose ticks are twice as far
 * apart for each doubling of their age. So the count does not depend on the rate of commits, and no
 * state that was dropped is wanted later. */
#ifndef WALBERG_LAKE_THINNING_H
#define WALBERG_LAKE_THINNING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    THINNING_UNBROKEN = 100,
    THINNING_UNBROKEN_STREAMED = 1000,
    THINNING_TICKS = 4,  /* for each doubling */
    THINNING_BATCH = 40, /* beside ingest, so many are dropped in one commit */
};

typedef struct {
    int64_t now_ms;
    int64_t horizon_ms; /* what was replaced by then goes */
    size_t unbroken;
} ThinningRule;

typedef enum {
    FATE_KEPT,
    FATE_THINNED,
    FATE_OUTDATED,
} Fate;

/* For work on demand. */
ThinningRule thinning_rule(int64_t now_ms, int64_t retention_ms);

/* For work beside ingest. Its horizon moves in steps, for all tables at once, so that idle ones
 * have few commits. */
ThinningRule thinning_rule_in_steps(int64_t now_ms, int64_t retention_ms);

/* How long something may outstay that retention beside ingest. */
int64_t thinning_step_ms(int64_t retention_ms);

/* Whether it pays to drop so many now, since others are being dropped anyway. */
static inline bool thinning_is_worthwhile(size_t count, bool has_outdated)
{
    return has_outdated || count >= THINNING_BATCH / 2;
}

/* The states began at `times_ms`, and the last is in force. Any numbers will do. */
void thinning_judge(ThinningRule rule, const int64_t *times_ms, size_t count, Fate *fates);

#endif
