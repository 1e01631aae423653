/* Puts the result of a compaction into a table that has moved on since its listing. */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_CONCLUSION_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_CONCLUSION_H

#include "lake/iceberg/upkeep/compaction.h"

/* Does ahead of time the reading that a conclusion would. data_files_sort has sorted the set. */
MUST_CHECK bool conclusion_prepare(const Compaction *compaction, FileSet *set,
                                   const TableContext *context, Error *err);

/* `set` has no round open. It gets the new files in place of the old, and `out`, which must be
 * empty, the commit that does the same. That borrows the new data files, and stays empty if the
 * result no longer fits the set. The compaction is good for another conclusion afterwards.
 *
 * `added` gets the set's new data files, in the order of the rewrite's. */
MUST_CHECK bool conclusion_draw(const Compaction *compaction, FileSet *set, bool has_vectors,
                                const TableContext *context, RowDelta *out, DataFileList *added,
                                Error *err);

#endif
