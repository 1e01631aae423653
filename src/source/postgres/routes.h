/* Which tracks a relation's rows go to, and which cell is which column. One thread at a time.
 *
 * A relation usually has one route. It has more for a while after it was renamed or attached, when
 * the track of its old name still wants the rows from before. */
#ifndef WALBERG_SOURCE_POSTGRES_ROUTES_H
#define WALBERG_SOURCE_POSTGRES_ROUTES_H

#include "source/postgres/pgoutput.h"
#include "source/postgres/tracker.h"

enum {
    FIELD_NONE = PG_COLUMNS_MAX /* for the cell of a column that came and went */
};

typedef struct {
    uint32_t oid;
    Track *track;

    /* The rest is valid while this is the track's known version. */
    const PgTable *version;
    uint16_t *field_of; /* for each cell */
    size_t cell_count;
    bool names_rows; /* its identity has all that we name a row by */
    bool is_missing;
} Route;

typedef struct {
    uint32_t oid;
    uint64_t reading; /* the tracker's, when it came */
    Arena arena;
    Sighting sighting;
} Described;

/* Set the first, and leave the rest zeroed. */
typedef struct {
    Tracker *tracker;
    uint64_t routing;          /* the tracker's, when they were listed */
    LIST(Route) list;          /* by oid */
    LIST(Described) described; /* by oid; the server describes each once, wanted or not */
} Routes;

void routes_free(Routes *routes);

/* Takes note of a relation message. */
void routes_describe(Routes *routes, const PgoutputMessage *message);

/* The relation's routes, until the next call. Sets `*count`. */
Route *routes_find(Routes *routes, uint32_t oid, size_t *count);

/* How the log last described the relation, with its types as the catalog has them now. NULL if it
 * has not. Valid until the next call of any kind. */
Sighting *routes_sighting(Routes *routes, uint32_t oid);

/* For a sighting whose numbers are those of `table`. */
void route_map(Route *route, const PgTable *table, const Sighting *sighting);

#endif
