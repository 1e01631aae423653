/* A table's columns as the query server is to show them. */
#ifndef WALBERG_SOURCE_POSTGRES_COLUMN_NOTES_H
#define WALBERG_SOURCE_POSTGRES_COLUMN_NOTES_H

#include "source/postgres/table.h"

/* As source_columns_format gives them. */
char *column_notes_make(const Catalog *catalog, const PgTable *table);

#endif
