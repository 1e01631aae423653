#include "cmd/node.h"

#include "base/text.h"
#include "cmd/connection.h"

enum {
    SHOWN_LENGTH_MAX = 120
};

void node_append(Arena *arena, Node *parent, Node item)
{
    /* The array is full whenever the count is a power of two. */
    if ((parent->count & (parent->count - 1)) == 0) {
        Node *items = ARENA_ARRAY(arena, Node, MAX_OF(parent->count * 2, 1));

        if (parent->count > 0)
            memcpy(items, parent->items, parent->count * sizeof(Node));
        parent->items = items;
    }
    parent->items[parent->count++] = item;
}

size_t node_item_count(const Node *node)
{
    return node->kind == NODE_LIST ? node->count : 1;
}

Node node_item(const Node *node, size_t at)
{
    Node item = node->kind == NODE_LIST ? node->items[at] : *node;

    item.key = node->key;
    return item;
}

static bool can_show(const char *text)
{
    return text != NULL && text[0] != '\0' && strlen(text) <= SHOWN_LENGTH_MAX &&
           !connection_is_possible(text);
}

void node_format_place(const Node *node, Error *err)
{
    err->kind = ERROR_USAGE;
    if (node->line > 0)
        error_wrap(err, "%s:%zu", node->origin, node->line);
    else
        error_wrap(err, "%s", node->origin);
}

void node_format_context(const Node *node, bool with_text, Error *err)
{
    if (with_text && !node->is_secret && node->kind == NODE_TEXT && can_show(node->text))
        error_wrap(err, "\"%s\"", node->text);
    if (!node->is_secret && can_show(node->key))
        error_wrap(err, "%s", node->key);
    node_format_place(node, err);
}

/* YAML reads {schema} as a map of one key with no value. */
static bool is_bare_placeholder(const Node *node)
{
    return node->kind == NODE_MAP && node->count == 1 && node->items[0].kind == NODE_NOTHING;
}

bool node_expect(const Node *node, NodeKind kind, const char *wanted, Error *err)
{
    static const char *const found[] = {
        [NODE_NOTHING] = "nothing",
        [NODE_TEXT] = "text",
        [NODE_LIST] = "a list",
        [NODE_MAP] = "a map",
    };

    if (node->kind == kind)
        return true;
    error_set(err, ERROR_USAGE, "expected %s, but found %s", wanted, found[node->kind]);
    if (kind == NODE_TEXT && is_bare_placeholder(node))
        error_hint(err, "put quotes around a value that starts with {, as in \"{schema}\"");
    else if (kind == NODE_TEXT && node->kind == NODE_NOTHING)
        error_hint(err, "give a value, in quotes if it is the word null");
    else if (kind == NODE_MAP)
        error_hint(err, "write each entry as key: value, with a space after the colon");
    else
        error_hint(err, "check the indentation, and put quotes around a value that holds [ or {");
    return node_blame_secret(node, err);
}
