/* Which of a snapshot's manifests the next commit merges. Those of one spec and content are a
 * group.
 *
 * A manifest is settled if it has several times the files of all the smaller ones of its group, as
 * have all that are larger. So the settled ones are few, and a file is only copied into a manifest
 * that is a good deal larger than its last. The others are merged once a group has a handful. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_MERGE_POLICY_H
#define WALBERG_LAKE_ICEBERG_LEDGER_MERGE_POLICY_H

#include "lake/iceberg/metadata/manifest_list.h"

typedef enum {
    MERGING_NONE,
    MERGING_DUE,      /* it reads one manifest's worth of bytes for each group, at most */
    MERGING_THOROUGH, /* all that are far from full */
} Merging;

/* Sets the flags, one for each manifest of the list, of those to merge. */
void merge_policy_choose(const ManifestList *list, Merging merging, bool *is_chosen);

#endif
