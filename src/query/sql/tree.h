/* Reads a parse tree. Most nodes are wrapped in an object that names their kind, as in
 * {"ColumnRef": {"fields": [...]}}, but not those in a member that can hold only one kind. A member
 * that is 0, false or empty is left out. Every function takes NULL. */
#ifndef WALBERG_QUERY_SQL_TREE_H
#define WALBERG_QUERY_SQL_TREE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef json_t Tree;

static inline Tree *tree_get(const Tree *node, const char *member)
{
    return json_object_get(node, member);
}

/* Of a wrapped node: "" if it is empty. */
static inline const char *tree_kind(const Tree *wrapped)
{
    const char *kind = json_object_iter_key(json_object_iter((Tree *)wrapped));

    return kind ? kind : "";
}

static inline Tree *tree_body(const Tree *wrapped)
{
    return json_object_iter_value(json_object_iter((Tree *)wrapped));
}

/* NULL if it is left out. An enum is the name of its constant. */
static inline const char *tree_text(const Tree *node, const char *member)
{
    return json_string_value(tree_get(node, member));
}

static inline bool tree_is(const Tree *node, const char *member, const char *text)
{
    const char *found = tree_text(node, member);

    return found != NULL && strcmp(found, text) == 0;
}

static inline int64_t tree_number(const Tree *node, const char *member)
{
    return json_integer_value(tree_get(node, member));
}

static inline bool tree_flag(const Tree *node, const char *member)
{
    return json_is_true(tree_get(node, member));
}

static inline size_t tree_count(const Tree *list)
{
    return json_array_size(list);
}

static inline Tree *tree_item(const Tree *list, size_t index)
{
    return json_array_get(list, index);
}

/* The text of a wrapped String node, or NULL if it is something else. */
static inline const char *tree_string(const Tree *wrapped)
{
    return tree_text(tree_get(wrapped, "String"), "sval");
}

/* The last part of a dotted name, which is a list of String nodes. */
static inline const char *tree_last_name(const Tree *names)
{
    return tree_string(tree_item(names, tree_count(names) - 1));
}

#endif
