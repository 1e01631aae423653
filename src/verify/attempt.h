/* One look at the source and the lake, at one position. */
#ifndef WALBERG_VERIFY_ATTEMPT_H
#define WALBERG_VERIFY_ATTEMPT_H

#include "verify/verdict.h"
#include "verify/verify.h"

typedef LIST(Outcome) Outcomes;

/* Adds an outcome for each table that the options select; or, if there are `labels`, for each of
 * those that still is one. */
MUST_CHECK bool attempt_run(const VerifyConfig *config, const SourceOptions *source,
                            LakeReader *reader, TextList labels, Arena *arena, Outcomes *out,
                            Error *err);

#endif
