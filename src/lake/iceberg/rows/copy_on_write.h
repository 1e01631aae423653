/* Deletes rows by writing their files again without them. */
#ifndef WALBERG_LAKE_ICEBERG_ROWS_COPY_ON_WRITE_H
#define WALBERG_LAKE_ICEBERG_ROWS_COPY_ON_WRITE_H

#include "lake/iceberg/files/file_set.h"
#include "lake/iceberg/rewrite/rewrite.h"

/* Rewrites the files that the open round has deleted from, and marks them as gone. The order is
 * complete but for its inputs. Free `out` whatever the result.
 *
 * With row lineage, a file whose own commit is still under way is left to a deletion vector, since
 * its rows have no ids yet. Compaction then applies that. */
MUST_CHECK bool copy_on_write(FileSet *set, RewriteOrder order, Rewrite *out, Error *err);

#endif
