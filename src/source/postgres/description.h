/* A table's version as the lake stores it: JSON, with the notes on its columns beside it. */
#ifndef WALBERG_SOURCE_POSTGRES_DESCRIPTION_H
#define WALBERG_SOURCE_POSTGRES_DESCRIPTION_H

#include "source/postgres/table.h"

SourceDescription description_format(const PgTable *table, Arena *arena);

/* Fails with ERROR_DECISION if it is from a newer walberg. One that is damaged leaves `*out` NULL.
 */
MUST_CHECK bool description_parse(SourceDescription description, PgTable **out, Error *err);

#endif
