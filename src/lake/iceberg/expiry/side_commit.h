/* Side commits that other writers may get ahead of. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_SIDE_COMMIT_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_SIDE_COMMIT_H

#include "lake/iceberg/ledger/ledger.h"

/* Refreshes the ledger and runs `attempt`, a few times if that gives ERROR_CONFLICT. Even the first
 * must see the present: a REST catalog would take the expiry of a snapshot that was just tagged. */
typedef bool SideAttempt(Ledger *ledger, void *context, Error *err);
MUST_CHECK bool side_commit_persist(Ledger *ledger, SideAttempt *attempt, void *context,
                                    Error *err);

MUST_CHECK bool side_commit_property(Ledger *ledger, Property property, Error *err);

#endif
