/* A table's metadata as a reader sees it, in format version 1, 2 or 3. */
#ifndef WALBERG_LAKE_ICEBERG_READING_VERSION_H
#define WALBERG_LAKE_ICEBERG_READING_VERSION_H

#include "lake/iceberg/reading/specs.h"
#include "lake/reading.h"

/* Takes over the metadata, whatever the result. */
MUST_CHECK bool version_create(TableMetadata *metadata, const TableVersion **out, Error *err);

const TableMetadata *version_metadata(const TableVersion *version);
Snapshot version_stored_snapshot(const TableVersion *version, const TableSnapshot *snapshot);

/* As specs_find. */
const PartitionSpec *version_spec(const TableVersion *version, int64_t spec_id);

/* For the table of functions. */
const TableSnapshot *version_find_at(const TableVersion *version, int64_t time_ms);
const char *version_read_note(const TableVersion *version, const char *pipeline, const char *key);
const char *version_read_source_columns(const TableVersion *version, const TableSnapshot *snapshot);
Stamp version_read_stamp(const TableVersion *version, const TableSnapshot *snapshot,
                         const char *pipeline);
MUST_CHECK bool version_read_columns(const TableVersion *version, const TableSnapshot *snapshot,
                                     Arena *arena, TableColumns *out, Error *err);

#endif
