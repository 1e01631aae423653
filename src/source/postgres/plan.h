/* The tables that the user's selection comes to, as the catalog stands at one moment. */
#ifndef WALBERG_SOURCE_POSTGRES_PLAN_H
#define WALBERG_SOURCE_POSTGRES_PLAN_H

#include "source/postgres/table_plan.h"

/* Zeroed is empty. */
typedef struct {
    Catalog catalog;
    LIST(PgTable *) tables; /* which it holds; those that are refused too */
} Plan;

/* Reads the catalog. Call it in a REPEATABLE READ transaction. Free the plan even after a failure.
 */
MUST_CHECK bool plan_read(Plan *plan, Server *server, const Selection *selection, Error *err);

/* An earlier version of the table of that name, or NULL. */
typedef const PgTable *PlanRecall(void *context, const Relation *root);

/* Makes the tables, in place of any that it had. */
void plan_make_tables(Plan *plan, const Selection *selection, PlanRecall *recall, void *context);

/* Fails with ERROR_USAGE if a pattern of --tables matches nothing, or no table is left. */
MUST_CHECK bool plan_check_patterns(const Plan *plan, const Server *server,
                                    const Selection *selection, Error *err);

void plan_free(Plan *plan);

#endif
