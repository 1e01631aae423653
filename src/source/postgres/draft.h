/* What the files behind table_plan.h share: a table while it is being planned. */
#ifndef WALBERG_SOURCE_POSTGRES_DRAFT_H
#define WALBERG_SOURCE_POSTGRES_DRAFT_H

#include "source/column_options.h"
#include "source/postgres/table_plan.h"

typedef struct {
    PgTable *table;
    const Catalog *catalog;
    const Relation *root;
    const PgTable *previous; /* NULL unless it is of the same relation */
    LIST(const Relation *) leaves;
    ColumnOptions options;
} Draft;

MUST_CHECK bool draft_use_key(Draft *draft, TextList key, Error *err);

/* Returns false if the leaves have no key in common. */
bool draft_choose_key(Draft *draft);

#endif
