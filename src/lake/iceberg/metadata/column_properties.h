/* The table properties that name columns, and so must change with the schema. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_COLUMN_PROPERTIES_H
#define WALBERG_LAKE_ICEBERG_METADATA_COLUMN_PROPERTIES_H

#include "lake/iceberg/metadata/metadata.h"
#include "row/schema.h"

/* What to set and remove as `base` goes from `before` to `after`: our key's columns, and of what
 * others may have set, the name mapping and the settings for writing single columns. */
Properties column_properties_follow(const TableMetadata *base, const Schema *before,
                                    const Schema *after, Arena *arena);

#endif
