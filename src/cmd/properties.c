#include "cmd/properties.h"

#include <ctype.h>

#include "base/text.h"
#include "cmd/reference.h"

#define OWN_PREFIX "walberg."

enum {
    PROPERTIES_MAX = 1000
};

typedef struct {
    Property *items; /* room for PROPERTIES_MAX */
    size_t count;
    bool is_secret;
} Collected;

static const char *trimmed(Arena *arena, const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return arena_slice_text(arena, slice_make(start, (size_t)(end - start)));
}

/* As the catalogs and the store name them, with or without a prefix. */
static bool is_credential(const char *key)
{
    const char *dot = strrchr(key, '.');
    const char *last = dot != NULL ? dot + 1 : key;

    return text_equal(key, "token") || text_equal(key, "credential") ||
           text_equal(last, "secret-access-key") || text_equal(last, "session-token");
}

static bool check_key(const char *key, bool is_secret, Error *err)
{
    if (key[0] == '\0') {
        error_set(err, ERROR_USAGE, "a property has no key");
        return error_hint(err, "write key=value");
    }
    if (is_secret)
        return true;
    if (text_starts_with(key, OWN_PREFIX)) {
        error_set(err, ERROR_USAGE, "keys that start with " OWN_PREFIX " hold walberg's own state");
        return error_hint(err, "choose another key");
    }
    if (is_credential(key)) {
        error_set(err, ERROR_USAGE, "a secret would be stored in the lake, for all its readers");
        return error_hint(err, "give it with --catalog-option");
    }
    /* Other engines take it for a request. Stored as a property, it would only mislead. */
    if (text_equal(key, "format-version")) {
        error_set(err, ERROR_USAGE, "format-version is not a property that can be set");
        return error_hint(err, "leave it out: walberg writes format version 2");
    }
    return true;
}

static bool add(Collected *collected, Property property, Error *err)
{
    size_t at = 0;

    if (!check_key(property.key, collected->is_secret, err))
        return false;
    while (at < collected->count && !text_equal(collected->items[at].key, property.key))
        at++;
    if (at == PROPERTIES_MAX) {
        error_set(err, ERROR_USAGE, "more than %d properties", PROPERTIES_MAX);
        return error_hint(err, collected->is_secret ? "give fewer"
                                                    : "give fewer: every commit writes them all");
    }
    collected->items[at] = property;
    collected->count = MAX_OF(collected->count, at + 1);
    return true;
}

static bool add_lines(Arena *arena, const char *next, Collected *collected, Error *err)
{
    for (;;) {
        while (isspace((unsigned char)*next))
            next++;
        if (*next == '\0')
            return true;
        const char *equals = next + strcspn(next, "=\n");
        const char *end = strchrnul(equals, '\n');

        if (*equals != '=') {
            error_set(err, ERROR_USAGE, "not of the form key=value");
            return error_hint(err, "write such as %s",
                              collected->is_secret ? "warehouse=sales" : "owner=sales");
        }
        Property property = {trimmed(arena, next, equals), trimmed(arena, equals + 1, end)};

        if (!add(collected, property, err))
            return false;
        next = end;
    }
}

static bool add_node(Loader *loader, const Node *node, Collected *collected, Error *err)
{
    const char *text;

    if (node->kind != NODE_MAP)
        return reference_expand(loader, node, &text, err) &&
               (add_lines(&loader->arena, text, collected, err) || node_blame(node, err));
    for (size_t at = 0; at < node->count; at++) {
        Node entry = node->items[at];

        entry.is_secret = collected->is_secret;
        if (!reference_expand(loader, &entry, &text, err))
            return false;
        if (!add(collected, (Property){entry.key, text}, err))
            return node_blame_secret(&entry, err);
    }
    return true;
}

bool properties_read(Loader *loader, const Node *node, PropertiesKind kind, Properties *out,
                     Error *err)
{
    Collected collected = {.items = ARENA_ARRAY(&loader->arena, Property, PROPERTIES_MAX),
                           .is_secret = kind == PROPERTIES_SECRET};

    for (size_t at = 0; at < node_item_count(node); at++) {
        Node item = node_item(node, at);

        item.is_secret = collected.is_secret;
        if (!add_node(loader, &item, &collected, err))
            return false;
    }
    *out = (Properties){collected.items, collected.count};
    return true;
}
