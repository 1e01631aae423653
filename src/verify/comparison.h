/* The state of one table's comparison, within one audit. */
#ifndef WALBERG_VERIFY_COMPARISON_H
#define WALBERG_VERIFY_COMPARISON_H

#include "source/audit.h"
#include "verify/inventory.h"
#include "verify/pending.h"
#include "verify/suspects.h"

typedef struct {
    const Holding *holding;
    Schema schema;
    RowShape shape;
    ScanPlan files;
    const AuditTable *source;
    Pending pending;
    size_t *pending_room; /* the bytes that the changes of all tables may still take */
    Tally tally;
    Suspects *suspects; /* NULL in the first pass, and if that finds it equal */
    _Atomic uint64_t source_rows;
    atomic_bool has_failed;
    Error failure; /* the first; to be read once no pass is running */
} Comparison;

/* For one that is zeroed but for its holding. Matches it to the source, and finds its files. What
 * is wrong with just this table fails the comparison, and not the call. */
MUST_CHECK bool comparison_prepare(Comparison *comparison, Audit *audit, const Inventory *inventory,
                                   Arena *arena, Error *err);
void comparison_free(Comparison *comparison);

/* Any thread may call. */
void comparison_fail(Comparison *comparison, const Error *err);

/* For subjects whose context is their Comparison. */
extern const ChangeVisitor comparison_change_visitor;

/* Takes a row of either side for the pass at hand. */
SightingVisit comparison_see;

/* About how many rows its larger side has. */
uint64_t comparison_row_estimate(const Comparison *comparison);

#endif
