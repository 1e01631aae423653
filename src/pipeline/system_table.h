/* What walberg's own tables have in common. All pipelines of a warehouse append to them. */
#ifndef WALBERG_PIPELINE_SYSTEM_TABLE_H
#define WALBERG_PIPELINE_SYSTEM_TABLE_H

#include "lake/lake.h"
#include "source/source.h"

/* Leaves `*out` NULL if the table does not exist. */
MUST_CHECK bool system_table_open(Lake *lake, TableName name, const Schema *schema, Table **out,
                                  Error *err);

/* Makes the table unless `*table` is open already. */
MUST_CHECK bool system_table_require(Lake *lake, TableName name, const Schema *schema,
                                     Table **table, Error *err);

/* This pipeline's position in the table, if that is one of this source's. Otherwise NULL. */
const char *system_table_position(const Table *table, const Source *source);

/* The caller frees these two, which are NULL for none: its part in this process's share, and all of
 * it merged with `position`, which may be NULL too. */
char *system_table_own_position(const Table *table, const Source *source);
char *system_table_merge(const Table *table, const Source *source, const char *position);

/* Fails with ERROR_RETRY if a peer has taken our share of it past `reach`, which may be NULL. */
MUST_CHECK bool system_table_check_reach(const Table *table, const Source *source,
                                         const char *reach, Error *err);

/* Writes the rows, if there are any, for the table's next commit. */
MUST_CHECK bool system_table_append(Table *table, const Batch *rows, Error *err);

/* NULL gives NULL. */
void system_append_text(Column *column, const char *text);

#endif
