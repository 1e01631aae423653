/* The files that a round rewrites as it is sealed. Each call marks its inputs as gone. The order is
 * complete but for those. Free `out` whatever the result. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_ROUND_REWRITES_H
#define WALBERG_LAKE_ICEBERG_ROWS_ROUND_REWRITES_H

#include "lake/iceberg/files/file_set.h"
#include "lake/iceberg/rewrite/rewrite.h"

/* Puts the rows of the staged files into their partitions. */
MUST_CHECK bool rewrite_staged(FileSet *set, RewriteOrder order, Rewrite *out, Error *err);

/* Copy-on-write: rewrites the files that the round has deleted from.
 *
 * With row lineage, a file whose own commit is still under way is left to a deletion vector, since
 * its rows have no ids yet. Compaction then applies that. */
MUST_CHECK bool rewrite_touched(FileSet *set, RewriteOrder order, Rewrite *out, Error *err);

#endif
