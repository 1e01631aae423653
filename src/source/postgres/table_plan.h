/* Makes a table's version from Postgres's relations and the user's options. */
#ifndef WALBERG_SOURCE_POSTGRES_TABLE_PLAN_H
#define WALBERG_SOURCE_POSTGRES_TABLE_PLAN_H

#include "source/postgres/catalog.h"
#include "source/postgres/table.h"

/* The catalog must have the details of `root` and its partitions. `previous` is an earlier version
 * under that name, or NULL: by it, options follow their columns through renames.
 *
 * Returns NULL if the leaves have no key in common, so that each must be a table of its own. */
PgTable *table_plan(const Catalog *catalog, const Relation *root, const Selection *selection,
                    const PgTable *previous);

#endif
