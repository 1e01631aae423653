/* Whether files can have a row that passes a scan's tests. What is missing or makes no sense rules
 * nothing out. */
#ifndef WALBERG_LAKE_ICEBERG_READING_PRUNING_H
#define WALBERG_LAKE_ICEBERG_READING_PRUNING_H

#include "lake/arrangement.h"
#include "lake/iceberg/reading/manifests.h"

bool pruning_keeps_file(const FileEntry *entry, ColumnTests tests);

bool pruning_keeps_manifest(const ListedManifest *listed, Terms spec, ColumnTests tests);

/* Whether the data file can have a row that the equality deletes mean. `schema` gives the types. */
bool pruning_may_match(const FileEntry *deletes, const FileEntry *data, const Schema *schema);

#endif
