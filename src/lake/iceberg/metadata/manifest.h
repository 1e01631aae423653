/* A manifest: entries for the data files, or for the delete files, of one partition spec. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_H
#define WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_H

#include "lake/iceberg/metadata/content_file.h"
#include "lake/iceberg/metadata/manifest_list.h"
#include "lake/iceberg/metadata/table_shape.h"

/* A live file, with all that it takes to carry it into another manifest. */
typedef struct {
    LiveFile file; /* without its keys */
    int64_t file_sequence_number;
    const char *format;
    const char *referenced_file; /* may be NULL */
    const int64_t *equality_ids;
    size_t equality_id_count;
    const AvroValue *record; /* the data_file, of one that was read */
    int64_t snapshot_id;     /* that added it */
} ManifestEntry;

/* `entry` and its texts live until the call returns. */
typedef void ManifestVisit(void *context, const ManifestEntry *entry);

/* Visits the live entries, with what they inherit from `manifest` filled in. Fails with ERROR_FATAL
 * for bad bytes, which includes any that disagree with `manifest`. */
MUST_CHECK bool manifest_decode(Slice bytes, const Manifest *manifest, ManifestVisit *visit,
                                void *context, Error *err);

/* The same, and gives each file its partition and its order, unless `shape` is NULL. It also fails
 * as table_shape_spec does. */
MUST_CHECK bool manifest_decode_in(const TableShape *shape, Slice bytes, const Manifest *manifest,
                                   ManifestVisit *visit, void *context, Error *err);

#endif
