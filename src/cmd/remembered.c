#include "cmd/remembered.h"

#include <jansson.h>

#include "base/text.h"
#include "cmd/reference.h"
#include "cmd/value.h"

#define ORIGIN "the lake"

enum {
    LAYOUT_VERSION = 1,
    DEPTH_MAX = 16, /* deeper than any option */
};

/* NULL after a failure. */
static json_t *json_of(Loader *loader, const Node *node, Error *err)
{
    const char *text;

    if (node->kind == NODE_NOTHING)
        return json_null();
    if (node->kind == NODE_TEXT)
        return reference_expand(loader, node, &text, err)
                   ? memory_require(json_string(reference_escape(&loader->arena, text)))
                   : NULL;
    json_t *json = memory_require(node->kind == NODE_LIST ? json_array() : json_object());

    for (size_t at = 0; at < node->count; at++) {
        json_t *item = json_of(loader, &node->items[at], err);

        if (item == NULL) {
            json_decref(json);
            return NULL;
        }
        CHECK((node->kind == NODE_LIST
                   ? json_array_append_new(json, item)
                   : json_object_set_new(json, node->items[at].key, item)) == 0);
    }
    return json;
}

static const char *text_of(const json_t *json, Arena *arena)
{
    char *text = memory_require(json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY));
    const char *kept = arena_text(arena, text);

    free(text);
    return kept;
}

bool remembered_format(Loader *loader, const Given *given, const char **out, Error *err)
{
    json_t *options = memory_require(json_object());
    json_t *root =
        memory_require(json_pack("{si so}", "version", LAYOUT_VERSION, "options", options));
    bool ok = true;

    for (size_t at = 0; ok && at < OPTIONS_TOTAL; at++) {
        const Node *node = given->values[at];

        if (!option_table[at].is_remembered || node == NULL)
            continue;
        /* A flag that may repeat is a list, where a variable would be its one item. */
        if (node->kind == NODE_LIST && node->count == 1 && node->items[0].kind == NODE_TEXT)
            node = &node->items[0];
        json_t *value = json_of(loader, node, err);

        ok = value != NULL;
        CHECK(!ok || json_object_set_new(options, option_table[at].name, value) == 0);
    }
    *out = text_of(root, &loader->arena);
    json_decref(root);
    return ok;
}

static bool read_node(json_t *json, const char *key, unsigned depth, Arena *arena, Node *out)
{
    const char *name;
    json_t *value;
    size_t index;
    Node item;

    *out = (Node){.text = "", .key = arena_optional_text(arena, key), .origin = ORIGIN};
    if (json_is_string(json)) {
        out->kind = NODE_TEXT;
        out->text = arena_text(arena, json_string_value(json));
        return true;
    }
    if (depth == DEPTH_MAX || (!json_is_array(json) && !json_is_object(json)))
        return json_is_null(json);
    out->kind = json_is_array(json) ? NODE_LIST : NODE_MAP;
    json_array_foreach(json, index, value)
    {
        if (!read_node(value, NULL, depth + 1, arena, &item))
            return false;
        node_append(arena, out, item);
    }
    json_object_foreach(json, name, value)
    {
        if (!read_node(value, name, depth + 1, arena, &item))
            return false;
        node_append(arena, out, item);
    }
    return true;
}

static bool refuse_stored(Error *err)
{
    error_set(err, ERROR_DECISION,
              "the options that sync has kept in the lake are damaged, or from a newer walberg");
    return error_hint(err, "upgrade walberg, or start walberg sync, which writes them anew");
}

/* It compares texts, since the order of a map's keys counts. */
static bool check_same(const Option *option, const json_t *stored, const json_t *given,
                       Arena *arena, Error *err)
{
    if (stored != NULL ? text_equal(text_of(stored, arena), text_of(given, arena))
                       : option->fallback && text_equal(option->fallback, json_string_value(given)))
        return true;
    error_set(err, ERROR_USAGE, "the option %s is not as sync last had it", option->name);
    return error_hint(err, "leave it out, since the lake has kept it; to change it, start sync "
                           "with the new value first");
}

static bool apply(Loader *loader, const Option *option, json_t *stored, Settings *settings,
                  Error *err)
{
    Node node;

    return (read_node(stored, option->name, 0, &loader->arena, &node) &&
            value_apply(loader, option, &node, settings, err)) ||
           refuse_stored(err);
}

static bool apply_all(Loader *loader, const json_t *stored, const json_t *given,
                      Disagreement disagreement, Settings *settings, Error *err)
{
    size_t known = 0;

    for (size_t at = 0; at < OPTIONS_TOTAL; at++) {
        const Option *option = &option_table[at];
        json_t *theirs = option->is_remembered ? json_object_get(stored, option->name) : NULL;
        const json_t *ours = json_object_get(given, option->name);

        known += theirs != NULL;
        if (ours != NULL ? disagreement == DISAGREEMENT_FAILS && !option->may_differ &&
                               !check_same(option, theirs, ours, &loader->arena, err)
                         : theirs != NULL && !apply(loader, option, theirs, settings, err))
            return false;
    }
    return known == json_object_size(stored) || refuse_stored(err);
}

bool remembered_apply(const char *stored, const char *given, Disagreement disagreement,
                      Arena *arena, Settings *settings, Error *err)
{
    Loader loader = {.host = &host_empty, .arena = *arena};
    json_t *theirs = json_loads(stored, JSON_REJECT_DUPLICATES, NULL);
    json_t *ours = memory_require(json_loads(given, 0, NULL));
    const json_t *options = json_object_get(theirs, "options");
    bool is_sound = json_integer_value(json_object_get(theirs, "version")) == LAYOUT_VERSION &&
                    json_is_object(options);
    bool ok = is_sound ? apply_all(&loader, options, json_object_get(ours, "options"), disagreement,
                                   settings, err)
                       : refuse_stored(err);

    *arena = loader.arena;
    json_decref(theirs);
    json_decref(ours);
    return ok;
}
