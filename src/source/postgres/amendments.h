/* What it takes to make our publications list just a plan's leaves. Adding or dropping a table
 * takes a lock that lets reads and writes through, for a moment. */
#ifndef WALBERG_SOURCE_POSTGRES_AMENDMENTS_H
#define WALBERG_SOURCE_POSTGRES_AMENDMENTS_H

#include "source/postgres/plan.h"

typedef struct {
    uint32_t oid;
    Publication publication;
    bool is_addition;
    bool is_relief; /* Postgres refuses updates to the table until it is dropped */
    const char *sql_name;
    const char *label;
    const Error *failure; /* set by amendments_make */
} Amendment;

/* Zeroed is empty. It borrows nothing from the plan. */
typedef struct {
    Arena arena;
    LIST(Amendment) list; /* the drops come first */
} Amendments;

/* A table for which `is_renewed` is set, by its place in the plan, is added afresh even if it is
 * listed. That marks any older copy of it, which stops getting changes now, as having a gap. It
 * may be NULL. */
void amendments_plan(Amendments *amendments, const Plan *plan, const bool *is_renewed);

/* One that Postgres refuses keeps no other from being made. It fails only with the connection.
 * `has_slot` says that the stream begins before this moment. */
MUST_CHECK bool amendments_make(Amendments *amendments, const Server *server,
                                Connection *connection, bool has_slot, Error *err);

void amendments_free(Amendments *amendments);

#endif
