/* Finds the tables for whose sake a catalog refused a request for several. */
#ifndef WALBERG_LAKE_ICEBERG_LEDGER_CULPRITS_H
#define WALBERG_LAKE_ICEBERG_LEDGER_CULPRITS_H

#include "lake/iceberg/ledger/commit.h"

/* For commits whose request failed with `err`. Unless a culprit is known, it marks those whose
 * tables refuse a commit of their own while another table takes one, and names the first in `err`.
 */
void culprits_find(Commit *commits, size_t count, Error *err);

#endif
