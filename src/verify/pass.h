/* One reading of both sides of some tables, side by side. */
#ifndef WALBERG_VERIFY_PASS_H
#define WALBERG_VERIFY_PASS_H

#include "verify/comparison.h"
#include "verify/verify.h"

/* Shows each comparison all its rows. What goes wrong with one table fails only its comparison.
 * The audit has a reader for each of `config->copy_jobs`. */
MUST_CHECK bool pass_run(const VerifyConfig *config, Audit *audit, Comparison *const *comparisons,
                         size_t count, const char *activity, Error *err);

#endif
