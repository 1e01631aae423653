/* Checks of the options against the kind of source. */
#ifndef WALBERG_CMD_SOURCE_FIT_H
#define WALBERG_CMD_SOURCE_FIT_H

#include "cmd/arguments.h"

/* `command` is a FOR_ constant. Errors are of usage. */
MUST_CHECK bool source_fit_check(unsigned command, const Given *given, const Settings *settings,
                                 Error *err);

#endif
