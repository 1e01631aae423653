/* Compacts tables and expires their history, whether or not sync is running. */
#ifndef WALBERG_MAINTAIN_WORK_H
#define WALBERG_MAINTAIN_WORK_H

#include "maintain/charges.h"
#include "maintain/workshop.h"

/* Leaves what was done, and what failed, with each charge. It fails itself only for what stops
 * them all: with ERROR_CANCELLED when it is told to stop. */
MUST_CHECK bool maintain_tables(const Workshop *workshop, Charges *charges, bool is_dry_run,
                                Error *err);

#endif
