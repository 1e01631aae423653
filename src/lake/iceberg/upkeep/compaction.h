/* One compaction. It is planned and run on any thread, from what is committed, and shares nothing
 * with the row side. Then it is concluded against the table's files as they have become. */
#ifndef WALBERG_LAKE_ICEBERG_UPKEEP_COMPACTION_H
#define WALBERG_LAKE_ICEBERG_UPKEEP_COMPACTION_H

#include "lake/iceberg/rewrite/rewrite.h"
#include "lake/iceberg/rows/table_rows.h"
#include "lake/iceberg/upkeep/policy.h"

/* Set the first two, and leave the rest zeroed. It must not move. */
typedef struct {
    TableContext context;
    const TableRows *rows; /* for its shapes only */
    RowFilter filter;
    bool drops_rows;  /* by that, or by inputs that it is told are empty */
    bool may_hold_up; /* the rounds, to be done again between two if they have overtaken it */

    /* Its files' deleted_in_round are what the retired delete files leave to be written anew. */
    FileSet set;
    Choice choice;
    RowShape shape;
    Rewrite rewrite;
} Compaction;

/* Lists the files, and reads as many deletes as the policy needs. Choosing is left to the caller.
 */
MUST_CHECK bool compaction_look(Compaction *compaction, const Policy *policy, Error *err);

/* Writes the new data files. It may retire more delete files than were chosen. */
MUST_CHECK bool compaction_run(Compaction *compaction, Error *err);

/* Its new files are removed too, unless a commit may have named them. */
void compaction_free(Compaction *compaction, bool may_be_committed);

#endif
