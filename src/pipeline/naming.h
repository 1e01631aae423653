#ifndef WALBERG_PIPELINE_NAMING_H
#define WALBERG_PIPELINE_NAMING_H

#include "pipeline/mirror.h"

/* The lake's names for a source table. Fails with ERROR_USAGE if one would be among walberg's own
 * tables, and sets them all the same. */
MUST_CHECK bool naming_apply_all(const PipelineConfig *config, const SourceTable *table,
                                 Arena *arena, LakeNames *names, Error *err);

/* The same for the one that stands for the table: its mirror, or else its change log. */
MUST_CHECK bool naming_apply(const PipelineConfig *config, const SourceTable *table, Arena *arena,
                             TableName *name, Error *err);

/* Fails if names cannot be folded on this system. Call it first. */
MUST_CHECK bool naming_check_system(Error *err);

int naming_compare(TableName a, TableName b);

/* Fails with ERROR_USAGE, for two tables that would share their name. */
bool naming_refuse_both(const Mirror *mirror, const Mirror *other, Error *err);

#endif
