/* The Avro records of a manifest, as we write them. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_ENTRY_H
#define WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_ENTRY_H

#include "lake/iceberg/metadata/manifest.h"

/* What the entries of a manifest have in common. */
typedef struct {
    const TableShape *shape;
    const PartitionSpec *spec;
    bool holds_deletes;
    int64_t snapshot_id; /* that writes it */
} ManifestKind;

/* These append to `out`. */
void manifest_entry_schema(const ManifestKind *kind, Buffer *out);

/* An ADDED entry: that of new_file_entry. */
void manifest_entry_encode_new(const ManifestKind *kind, const NewFile *file, size_t index,
                               Buffer *out);

/* An EXISTING entry keeps its statistics, whoever wrote them. A DELETED one needs none. */
void manifest_entry_encode_old(const ManifestKind *kind, EntryStatus status,
                               const ManifestEntry *entry, Buffer *out);

#endif
