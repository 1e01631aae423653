/* The views section of the YAML file. */
#ifndef WALBERG_CMD_VIEWS_H
#define WALBERG_CMD_VIEWS_H

#include "cmd/host.h"
#include "cmd/node.h"
#include "query/catalog/directory.h"

MUST_CHECK bool views_read(Loader *loader, const Node *node, ServingViews *out, Error *err);

#endif
