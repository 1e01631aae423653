/* Works out which rows of a scan's data files are deleted. */
#ifndef WALBERG_LAKE_ICEBERG_READING_DELETIONS_H
#define WALBERG_LAKE_ICEBERG_READING_DELETIONS_H

#include "lake/iceberg/reading/manifests.h"

/* `data` has the entry of each of the plan's files, and `deletes` the delete files that may concern
 * them, oldest first. It reads those that do, and sets each file's deleted and live rows.
 * `schema` has the fields that equality deletes compare. */
MUST_CHECK bool deletions_apply(const LakeReaderOptions *options, const Schema *schema,
                                const FileEntries *data, const FileEntries *deletes, ScanPlan *plan,
                                Error *err);

#endif
