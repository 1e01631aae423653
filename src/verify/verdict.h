/* Says what is known of a table, in the terms of the report. Texts are copied into `arena`. */
#ifndef WALBERG_VERIFY_VERDICT_H
#define WALBERG_VERIFY_VERDICT_H

#include "verify/comparison.h"

typedef struct {
    TableReport report;
    bool may_change; /* another try, a little later, may well end otherwise */
} Outcome;

/* Whether the table is meant to be equal, so that its rows are to be compared. */
bool verdict_needs_rows(const Holding *holding);

/* For a table that is not, or that a later one of the same source table has superseded. */
Outcome verdict_on_state(const Holding *holding, const Audit *audit, Arena *arena);
Outcome verdict_on_superseded(const Holding *holding, const Holding *later, Arena *arena);

/* For a change log that is current. */
Outcome verdict_on_log(const Holding *holding, Arena *arena);

Outcome verdict_on_absence(const AuditName *name, const Inventory *inventory, const Audit *audit,
                           Arena *arena);
Outcome verdict_on_comparison(const Comparison *comparison, const Audit *audit, Arena *arena);

#endif
