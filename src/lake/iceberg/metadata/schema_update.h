/* What a table's metadata needs for a change of its columns. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_SCHEMA_UPDATE_H
#define WALBERG_LAKE_ICEBERG_METADATA_SCHEMA_UPDATE_H

#include "lake/iceberg/metadata/metadata.h"
#include "row/schema.h"

/* Zeroed is empty. */
typedef struct {
    json_t *added;         /* an array of the schemas that the base lacks */
    const json_t *current; /* one of those, or of the base's */
    int64_t last_column_id;
} SchemaUpdate;

/* Records `schemas`, at least one, and makes the last current. Their fields keep the comments that
 * they have in `base`, which must outlive the update. They get the ids that Iceberg's libraries
 * would give, since a catalog's server chooses them anew while the snapshot must name one. */
SchemaUpdate schema_update_plan(const TableMetadata *base, const Schema *schemas, size_t count);

/* Leaves it empty. */
void schema_update_free(SchemaUpdate *update);

#endif
