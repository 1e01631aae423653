/* A value as the user wrote it, in a flag, a variable or the YAML file, and where that was. */
#ifndef WALBERG_CMD_NODE_H
#define WALBERG_CMD_NODE_H

#include "base/arena.h"
#include "base/error.h"

typedef enum {
    NODE_NOTHING, /* YAML's null */
    NODE_TEXT,
    NODE_LIST,
    NODE_MAP,
} NodeKind;

typedef struct Node Node;

struct Node {
    NodeKind kind;
    const char *text; /* "" for a list or map */
    Node *items;      /* of a list or map */
    size_t count;
    const char *key;    /* set on the items of a map */
    const char *origin; /* a flag, a variable or a file */
    size_t line;        /* from 1 in a file, otherwise 0 */
    bool is_secret;     /* errors show neither its key nor its text */
};

/* Adds a copy of `item` to a list or map. */
void node_append(Arena *arena, Node *parent, Node item);

/* For an option that takes a list, or one item alone. The item has the key of `node`. */
size_t node_item_count(const Node *node);
Node node_item(const Node *node, size_t at);

/* What goes before a message about `node`: its place, its key, and its text as written where that
 * is safe to show. Yields false, and makes the error one of usage. */
void node_format_context(const Node *node, bool with_text, Error *err);

#define node_blame(node, err) (node_format_context(node, true, err), error_false())
#define node_blame_secret(node, err) (node_format_context(node, false, err), error_false())

/* Puts only the flag, the variable, or the file and line before the message. */
void node_format_place(const Node *node, Error *err);

#define node_locate(node, err) (node_format_place(node, err), error_false())

/* Fails, with its place, unless `node` is of `kind`. `wanted` is such as "a list of tables". */
MUST_CHECK bool node_expect(const Node *node, NodeKind kind, const char *wanted, Error *err);

#endif
