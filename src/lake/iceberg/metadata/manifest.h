/* A manifest: entries for the data files, or for the delete files, of an unpartitioned table. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_H
#define WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_H

#include "codec/avro/writer.h"
#include "lake/iceberg/metadata/content_file.h"
#include "lake/iceberg/metadata/manifest_list.h"
#include "lake/iceberg/metadata/metadata.h"

/* A live file, with all that it takes to record its removal. */
typedef struct {
    LiveFile file;
    int64_t file_sequence_number;
    const char *format;
    const char *referenced_file; /* may be NULL */
    const int64_t *equality_ids;
    size_t equality_id_count;
    const AvroValue *record; /* the data_file, of one that was read */
} ManifestEntry;

typedef struct {
    AvroWriter avro;
    const Schema *schema;
    Manifest manifest;
} ManifestWriter;

/* The schema of the snapshot that a manifest is written for. */
typedef struct {
    const json_t *json;
    Schema fields; /* needed only to add data files */
} ManifestSchema;

/* The file's bytes go to `out`, which must be empty. */
void manifest_writer_start(ManifestWriter *writer, const TableMetadata *table,
                           const ManifestSchema *schema, int64_t snapshot_id, bool holds_deletes,
                           Buffer *out);

/* The file takes the sequence number that the manifest gets in its list. */
void manifest_writer_add(ManifestWriter *writer, const NewFile *file);
void manifest_writer_remove(ManifestWriter *writer, const ManifestEntry *entry);

/* Releases the writer. The result lacks its location and its sequence numbers. */
Manifest manifest_writer_finish(ManifestWriter *writer);

/* `entry` and its texts live until the call returns. */
typedef void ManifestVisit(void *context, const ManifestEntry *entry);

/* Visits the live entries, with what they inherit from `manifest` filled in. Fails with ERROR_FATAL
 * for bad bytes, which includes any that disagree with `manifest`. */
MUST_CHECK bool manifest_decode(Slice bytes, const Manifest *manifest, ManifestVisit *visit,
                                void *context, Error *err);

#endif
