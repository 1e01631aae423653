/* Removes the files that only expired snapshots reach, once their notices are old enough. Any
 * thread, and any number of processes. */
#ifndef WALBERG_LAKE_ICEBERG_EXPIRY_REMOVAL_H
#define WALBERG_LAKE_ICEBERG_EXPIRY_REMOVAL_H

#include "lake/iceberg/expiry/cull.h"
#include "lake/iceberg/expiry/site.h"

typedef struct {
    int64_t before_us; /* notices from before then are due */
    bool is_dry_run;
    const Cull *pretended; /* of a dry run: snapshots that count as due too; may be NULL */

    /* The call sets these. */
    FileTotal removed;
    int64_t next_us; /* of the oldest notice that is not due; INT64_MAX if there is none */
} Removal;

/* For a removal that begins now. */
int64_t removal_due_before_us(int64_t delay_ms);

MUST_CHECK bool removal_run(const Site *site, Removal *removal, Error *err);

#endif
