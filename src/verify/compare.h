/* Takes tables through the steps of a comparison, at the position of one audit. */
#ifndef WALBERG_VERIFY_COMPARE_H
#define WALBERG_VERIFY_COMPARE_H

#include "verify/comparison.h"
#include "verify/verify.h"

/* They are prepared. Afterwards each has failed, has suspects, or is equal. */
MUST_CHECK bool compare_tables(const VerifyConfig *config, Audit *audit,
                               Comparison *const *comparisons, size_t count, Error *err);

#endif
