/* ${env:NAME} and ${file:PATH} in a value. What they yield is not searched for more of them, and
 * never appears in an error. $${ stands for a plain ${. */
#ifndef WALBERG_CMD_REFERENCE_H
#define WALBERG_CMD_REFERENCE_H

#include "cmd/host.h"
#include "cmd/node.h"

/* The text of `node`, which must be UTF-8 once expanded. Errors name the node's place. */
MUST_CHECK bool reference_expand(Loader *loader, const Node *node, const char **out, Error *err);

/* The same for a node_item, which is put into `item`. `wanted` is as for node_expect. */
MUST_CHECK bool reference_expand_item(Loader *loader, const Node *node, size_t at,
                                      const char *wanted, Node *item, const char **out, Error *err);

/* The same for all items, which it joins with commas. */
MUST_CHECK bool reference_expand_list(Loader *loader, const Node *node, const char **out,
                                      Error *err);

/* Like reference_expand, for any bytes. */
MUST_CHECK bool reference_expand_path(Loader *loader, const Node *node, const char **out,
                                      Error *err);

/* The same for a connection string: what lands in a user name or password is escaped. */
MUST_CHECK bool reference_expand_source(Loader *loader, const Node *node, const char **out,
                                        Error *err);

/* The text that expands to `text`. */
const char *reference_escape(Arena *arena, const char *text);

#endif
