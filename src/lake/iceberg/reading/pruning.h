/* Whether files can have a row that passes a scan's tests. What is missing or makes no sense rules
 * nothing out. */
#ifndef WALBERG_LAKE_ICEBERG_READING_PRUNING_H
#define WALBERG_LAKE_ICEBERG_READING_PRUNING_H

#include "lake/iceberg/reading/manifests.h"

bool pruning_keeps_file(const FileEntry *entry, ColumnTests tests);

/* `spec_fields` are those of the manifest's partition spec, and may be NULL. */
bool pruning_keeps_manifest(const ListedManifest *listed, const json_t *spec_fields,
                            ColumnTests tests);

#endif
