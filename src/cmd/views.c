#include "cmd/views.h"

#include "base/text.h"
#include "cmd/names.h"

static bool read_view(Loader *loader, const Node *node, ServingView *out, Error *err)
{
    QualifiedName name;

    if (!names_parse_qualified(&loader->arena, node->key, &name, err))
        return node_blame_secret(node, err);
    *out = (ServingView){name.schema, name.name, node->text};
    return node_expect(node, NODE_TEXT, "a SELECT", err) &&
           (serving_views_check((ServingViews){out, 1}, err) || node_locate(node, err));
}

/* Quotes can make one name of two keys. */
static bool check_is_new(const Node *node, const ServingView *views, size_t index, Error *err)
{
    for (size_t at = 0; at < index; at++) {
        if (text_equal(views[at].schema, views[index].schema) &&
            text_equal(views[at].name, views[index].name)) {
            error_set(err, ERROR_USAGE, "an earlier view has this name");
            error_hint(err, "rename or remove one of them");
            return node_blame_secret(node, err);
        }
    }
    return true;
}

bool views_read(Loader *loader, const Node *node, ServingViews *out, Error *err)
{
    if (!node_expect(node, NODE_MAP, "a map of views to their SQL", err))
        return false;
    if (node->count > SERVING_VIEWS_MAX) {
        error_set(err, ERROR_USAGE, "there are more than %d", SERVING_VIEWS_MAX);
        error_hint(err, "divide them among several servers");
        return node_blame_secret(node, err);
    }
    ServingView *views = ARENA_ARRAY(&loader->arena, ServingView, node->count);

    for (size_t at = 0; at < node->count; at++)
        if (!read_view(loader, &node->items[at], &views[at], err) ||
            !check_is_new(&node->items[at], views, at, err))
            return false;
    *out = (ServingViews){views, node->count};
    return true;
}
