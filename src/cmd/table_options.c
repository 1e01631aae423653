#include "cmd/table_options.h"

#include "base/suggest.h"
#include "base/text.h"
#include "cmd/choice.h"
#include "cmd/names.h"
#include "cmd/reference.h"
#include "cmd/table_terms.h"
#include "cmd/yaml_tree.h"

#define TABLE_KEYS "target, key, types, mode, deletes, partition, sort and changes-partition"

enum {
    KEY_COLUMNS_MAX = 1600 /* all that a Postgres table can have */
};

static bool read_target(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    const char *text;

    if (!reference_expand(loader, node, &text, err))
        return false;
    if (!names_parse_target(&loader->arena, text, &out->target_namespace, &out->target_table, err))
        return node_blame(node, err);
    return true;
}

static bool has_repeat(TextList names)
{
    for (size_t at = 0; at < names.count; at++)
        for (size_t earlier = 0; earlier < at; earlier++)
            if (text_equal(names.items[at], names.items[earlier]))
                return true;
    return false;
}

static bool read_key(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    if (!names_read_list(loader, node, NAMES_COLUMNS, &out->key, err))
        return false;
    if (out->key.count == 0 || out->key.count > KEY_COLUMNS_MAX)
        error_set(err, ERROR_USAGE, "a key has from 1 to %d columns", KEY_COLUMNS_MAX);
    else if (has_repeat(out->key))
        error_set(err, ERROR_USAGE, "names a column twice");
    else
        return true;
    error_hint(err, "list each column of the key once, as in [tenant, id]");
    return node_blame(node, err);
}

static bool read_type(Loader *loader, const Node *node, Type *out, Error *err)
{
    Error cause;
    const char *text;

    if (!reference_expand(loader, node, &text, err))
        return false;
    if (type_parse(text, out, &cause))
        return true;
    /* The cause quotes the text, which a reference may have yielded. */
    error_set(err, ERROR_USAGE, "not a type");
    if (strchr(text, '(') != NULL && strpbrk(text, ",)") == NULL)
        error_hint(err, YAML_COMMA_CURE);
    else
        error_hint(err, "%s", cause.hint);
    return node_blame(node, err);
}

static bool read_types(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    if (!node_expect(node, NODE_MAP, "a map of columns to types", err))
        return false;
    TypeOverride *types = ARENA_ARRAY(&loader->arena, TypeOverride, node->count);

    for (size_t at = 0; at < node->count; at++) {
        types[at].column = node->items[at].key;
        if (!read_type(loader, &node->items[at], &types[at].type, err))
            return false;
    }
    out->types = types;
    out->type_count = node->count;
    return true;
}

/* Of the option that has the key's name. */
static bool read_choice(Loader *loader, const Node *node, unsigned *out, Error *err)
{
    const char *text;

    return reference_expand(loader, node, &text, err) &&
           (choice_parse(option_table[option_find(node->key)].choices, text, out, err) ||
            node_blame(node, err));
}

static bool read_mode(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    unsigned choice = 0;

    out->has_mode = read_choice(loader, node, &choice, err);
    out->mode = (TableMode)choice;
    return out->has_mode;
}

static bool read_deletes(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    unsigned choice = 0;

    out->has_deletes = read_choice(loader, node, &choice, err);
    out->deletes = (DeleteKind)choice;
    return out->has_deletes;
}

static bool read_partition(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    return table_terms_read(loader, node, out->pattern, TERMS_OF_PARTITIONING, &out->partitioning,
                            err);
}

static bool read_sort(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    return table_terms_read(loader, node, out->pattern, TERMS_OF_ORDER, &out->order, err);
}

static bool read_log_partition(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    return table_terms_read(loader, node, out->pattern, TERMS_OF_PARTITIONING,
                            &out->log_partitioning, err);
}

static const struct {
    const char *name;
    bool (*read)(Loader *loader, const Node *node, TableOptions *out, Error *err);
} table_keys[] = {
    {"target", read_target},   {"key", read_key},
    {"types", read_types},     {"mode", read_mode},
    {"deletes", read_deletes}, {"partition", read_partition},
    {"sort", read_sort},       {"changes-partition", read_log_partition},
};

static bool read_setting(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    Suggestion suggestion = suggestion_for(node->key);

    for (size_t at = 0; at < COUNT_OF(table_keys); at++) {
        if (text_equal(node->key, table_keys[at].name))
            return node->kind == NODE_NOTHING || table_keys[at].read(loader, node, out, err);
        suggestion_offer(&suggestion, table_keys[at].name);
    }
    suggestion_format(&suggestion, "table option", "a table takes " TABLE_KEYS, err);
    return node_locate(node, err);
}

static bool read_table(Loader *loader, const Node *node, TableOptions *out, Error *err)
{
    if (!names_parse_pattern(&loader->arena, node->key, &out->pattern, err))
        return node_blame_secret(node, err);
    if (node->kind == NODE_NOTHING)
        return true;
    if (!node_expect(node, NODE_MAP, "a map of its options", err))
        return false;
    for (size_t at = 0; at < node->count; at++)
        if (!read_setting(loader, &node->items[at], out, err))
            return false;
    return true;
}

bool table_options_read(Loader *loader, const Node *node, Selection *out, Error *err)
{
    if (!node_expect(node, NODE_MAP, "a map of tables to their options", err))
        return false;
    TableOptions *options = ARENA_ARRAY(&loader->arena, TableOptions, node->count);

    for (size_t at = 0; at < node->count; at++)
        if (!read_table(loader, &node->items[at], &options[at], err))
            return false;
    out->options = options;
    out->option_count = node->count;
    return true;
}
