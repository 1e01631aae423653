/* Checks of the options against each other. */
#ifndef WALBERG_CMD_AGREEMENT_H
#define WALBERG_CMD_AGREEMENT_H

#include "cmd/options.h"

/* `command` is a FOR_ constant. Errors are of usage. */
MUST_CHECK bool agreement_check(unsigned command, const Settings *settings, Error *err);

#endif
