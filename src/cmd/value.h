/* Turns what the user wrote for an option into its field of the settings. */
#ifndef WALBERG_CMD_VALUE_H
#define WALBERG_CMD_VALUE_H

#include "cmd/host.h"
#include "cmd/node.h"
#include "cmd/options.h"

/* Errors are of usage, and name the node's place. */
MUST_CHECK bool value_apply(Loader *loader, const Option *option, const Node *node,
                            Settings *settings, Error *err);

#endif
