/* How the log has described a table's leaves, and the versions in between that follow from that. */
#ifndef WALBERG_SOURCE_POSTGRES_SIGHTINGS_H
#define WALBERG_SOURCE_POSTGRES_SIGHTINGS_H

#include "source/postgres/pgoutput.h"
#include "source/postgres/placement.h"

/* What a relation message says, with no numbers yet and its types not resolved. */
Sighting sighting_from_log(const PgoutputMessage *message, Server *server, Arena *arena);

/* In the order of the log. Zeroed is empty. */
typedef struct {
    Arena arena;
    LIST(Sighting) list;
} Sightings;

/* Adds a copy, unless it repeats the last. `distinct_leaves` counts the table's leaves if the same
 * words may mean other columns in another of them, and is 0 if not. Returns false if there are too
 * many. */
MUST_CHECK bool sightings_add(Sightings *sightings, const Sighting *sighting,
                              size_t distinct_leaves);

/* NULL if it is empty. */
const Sighting *sightings_last(const Sightings *sightings);

void sightings_clear(Sightings *sightings);

/* The table between `known` and `latest` that has the sighting's columns, but for those that came
 * and went. NULL if it cannot be told how their values print. */
PgTable *sighting_version(const Sighting *sighting, const PgTable *known, const PgTable *latest);

/* `known` with the enum labels of `latest`, which hold for older rows too. */
PgTable *version_with_labels(const PgTable *known, const PgTable *latest);

#endif
