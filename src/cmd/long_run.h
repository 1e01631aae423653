/* Sets the process up for work that may take long. */
#ifndef WALBERG_CMD_LONG_RUN_H
#define WALBERG_CMD_LONG_RUN_H

#include "base/flag.h"

/* Call it once. SIGTERM or SIGINT then raises `*stop`, and a second one ends the process. */
MUST_CHECK bool long_run_begin(const Flag **stop, Error *err);

#endif
