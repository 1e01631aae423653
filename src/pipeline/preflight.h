/* Checks the partitions and sort orders of the options against the source's tables. */
#ifndef WALBERG_PIPELINE_PREFLIGHT_H
#define WALBERG_PIPELINE_PREFLIGHT_H

#include "pipeline/session.h"

/* For the first `count` mirrors, which the source has now. It changes nothing.
 *
 * Options that have just been typed fail with ERROR_USAGE. With those of the last start it is the
 * source that has changed, which is a trouble of single tables, so there is only a warning. */
MUST_CHECK bool preflight_check(const Session *session, size_t count, Error *err);

#endif
