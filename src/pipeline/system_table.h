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

/* Writes the rows, if there are any, for the table's next commit. */
MUST_CHECK bool system_table_append(Table *table, const Batch *rows, Error *err);

/* NULL gives NULL. */
void system_append_text(Column *column, const char *text);

#endif
