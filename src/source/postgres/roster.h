/* Matches a tracker's tracks with the tables of its plan, by name. */
#ifndef WALBERG_SOURCE_POSTGRES_ROSTER_H
#define WALBERG_SOURCE_POSTGRES_ROSTER_H

#include "source/postgres/tracker.h"

/* NULL if there is none. */
Track *roster_find(const Tracker *tracker, const char *space, const char *name);

/* Gives `table`, which has a new name and is not yet shared, its index and a track. */
Track *roster_add(Tracker *tracker, PgTable *table);

/* Makes the plan's tables, and tells each track what has become of its name. `is_start` says that
 * the options may have changed. */
void roster_update(Tracker *tracker, bool is_start);

#endif
