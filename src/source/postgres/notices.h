/* Logs what the user should know of how tables are mirrored. */
#ifndef WALBERG_SOURCE_POSTGRES_NOTICES_H
#define WALBERG_SOURCE_POSTGRES_NOTICES_H

#include "source/postgres/plan.h"

/* Of the options that match nothing. */
void notices_of_selection(const Plan *plan, const Selection *selection);

/* Of the relations that are left out or split, unless `earlier` had them. That may be NULL. */
void notices_of_relations(const Plan *plan, const Catalog *earlier);

/* Of what is new since `earlier`, which may be NULL. */
void notices_of_table(const Plan *plan, const Selection *selection, const PgTable *table,
                      const PgTable *earlier);

#endif
