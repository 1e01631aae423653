/* Changes to table metadata. A catalog that stores the JSON itself applies them with these calls;
 * one with a server would send them there. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_METADATA_UPDATE_H
#define WALBERG_LAKE_ICEBERG_METADATA_METADATA_UPDATE_H

#include "base/property.h"
#include "lake/iceberg/metadata/arrangement_update.h"
#include "lake/iceberg/metadata/schema_update.h"

enum {
    METADATA_LOG_DEFAULT = 100,
    METADATA_LOG_BATCH = 100, /* commits without a snapshot trim the log once it is this far over */
};

/* Iceberg's settings for the length of the log of earlier metadata files, and for removing those
 * that fall off it. */
#define METADATA_LOG_PROPERTY "write.metadata.previous-versions-max"
#define REMOVE_OLD_METADATA_PROPERTY "write.metadata.delete-after-commit.enabled"

/* It becomes the head of the main branch, and the base's current snapshot its parent. */
typedef struct {
    int64_t id;
    int64_t sequence_number;
    const char *manifest_list;
    Properties summary;
    int64_t row_id_count; /* that it gives out, from the base's next one on */
} NewSnapshot;

typedef struct MetadataUpdate {
    int64_t timestamp_ms;        /* raised to the base's, should the clock be behind that */
    const NewSnapshot *snapshot; /* may be NULL */
    Properties properties;       /* a NULL value removes one */
    const SchemaUpdate *schema;  /* may be NULL */
    const ArrangementUpdate *arrangement; /* may be NULL */
    const int64_t *expired; /* the ids of snapshots to remove, ascending; no ref names one */
    size_t expired_count;
} MetadataUpdate;

/* An unpartitioned, unsorted table with a new UUID and no snapshot. */
TableMetadata *metadata_create(const char *location, const Schema *schema, Properties properties);

/* Whether the table asks that files which fall off its log be removed. */
bool metadata_removes_old_files(const TableMetadata *metadata);

bool metadata_update_expires(const MetadataUpdate *update, int64_t snapshot_id);

/* Whether `metadata` still has a snapshot that the update removes. */
bool metadata_keeps_expired(const TableMetadata *metadata, const MetadataUpdate *update);

/* The schema that is current once the update is applied. */
const json_t *metadata_schema_after(const TableMetadata *base, const MetadataUpdate *update);

/* The update's snapshot as the metadata would list it, for the caller to release. */
json_t *metadata_snapshot_json(const TableMetadata *base, const MetadataUpdate *update);

/* `base` must be writable. Fails only if a counter has no room left. */
MUST_CHECK bool metadata_apply(const TableMetadata *base, const MetadataUpdate *update,
                               TableMetadata **out, Error *err);

#endif
