/* Writes entries of one kind into as many manifests as their size asks for. */
#ifndef WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_WRITER_H
#define WALBERG_LAKE_ICEBERG_METADATA_MANIFEST_WRITER_H

#include "lake/iceberg/metadata/manifest_entry.h"

#define MANIFEST_TARGET_BYTES (8 * MIB)

typedef struct ManifestWriter ManifestWriter;

/* Takes over `bytes`. The manifest lives until the call returns. It lacks its location and its
 * sequence number, and the least of its entries' is INT64_MAX if they all inherit that. */
typedef void ManifestSink(void *context, const Manifest *manifest, Buffer *bytes);

/* Entries stay in the order they came in, unless it groups them by partition. It does that for some
 * tens of MiB of them at a time. */
ManifestWriter *manifest_writer_create(const ManifestKind *kind, bool groups_partitions,
                                       ManifestSink *sink, void *context);

/* The entry is that of new_file_entry. */
void manifest_writer_add(ManifestWriter *writer, const NewFile *file, size_t index);

/* These take an entry with its partition, unless the writer's spec has no fields. */
void manifest_writer_keep(ManifestWriter *writer, const ManifestEntry *entry);
void manifest_writer_remove(ManifestWriter *writer, const ManifestEntry *entry);

/* Gives the sink what is left, and frees the writer. */
void manifest_writer_finish(ManifestWriter *writer);

#endif
