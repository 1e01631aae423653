#ifndef WALBERG_PIPELINE_NAMING_H
#define WALBERG_PIPELINE_NAMING_H

#include "lake/stamp.h"
#include "pipeline/config.h"
#include "source/source.h"

/* The lake's name for a source table. Fails with ERROR_USAGE if that would be among walberg's own
 * tables, and sets it all the same. */
MUST_CHECK bool naming_apply(const PipelineConfig *config, const SourceTable *table, Arena *arena,
                             TableName *name, Error *err);

/* Fails if names cannot be folded on this system. Call it first. */
MUST_CHECK bool naming_check_system(Error *err);

int naming_compare(TableName a, TableName b);

/* Fails with ERROR_USAGE, for two tables that would share `name`. */
bool naming_refuse_both(const char *label, const char *other_label, TableName name, Error *err);

#endif
