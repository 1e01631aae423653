#include "cmd/names.h"

#include <ctype.h>

#include "base/text.h"
#include "cmd/reference.h"

#define LIST_SEPARATORS ",\n"
#define SCHEMA_PLACEHOLDER "{schema}"
#define TABLE_PLACEHOLDER "{table}"

typedef LIST(const char *) NameList;
typedef LIST(QualifiedName) QualifiedList;

/* One name, and what stood outside its quotes. */
typedef struct {
    const char *text;
    size_t bare_dots;
    bool has_bare_gap; /* a space or semicolon inside it */
} Name;

/* Starts after the opening quote. Returns the closing one, or NULL. */
static const char *take_quoted(const char *next, Buffer *out)
{
    for (; *next != '\0'; next++) {
        if (*next == '"' && next[1] != '"')
            return next;
        next += *next == '"';
        buffer_append_byte(out, (uint8_t)*next);
    }
    return NULL;
}

/* Leaves `*cursor` at the next of the `separators`, or at the end. */
static bool take_name(Arena *arena, const char **cursor, const char *separators, Name *out,
                      Error *err)
{
    Buffer name = {0};
    size_t kept = 0; /* the size without the spaces at the end */
    const char *next = *cursor;

    *out = (Name){0};
    for (; *next != '\0' && strchr(separators, *next) == NULL; next++) {
        if (isspace((unsigned char)*next)) {
            if (name.size > 0)
                buffer_append_byte(&name, (uint8_t)*next);
            continue;
        }
        out->bare_dots += *next == '.';
        out->has_bare_gap |= kept < name.size || *next == ';';
        if (*next != '"')
            buffer_append_byte(&name, (uint8_t)*next);
        else if ((next = take_quoted(next + 1, &name)) == NULL)
            break;
        kept = name.size;
    }
    out->text = arena_slice_text(arena, slice_make(name.data, kept));
    buffer_free(&name);
    if (next == NULL) {
        error_set(err, ERROR_USAGE, "a double quote is not closed");
        return error_hint(err, "close it; inside quotes, write \"\" for a quote");
    }
    *cursor = next;
    return true;
}

static bool check_pattern(const Name *name, Error *err)
{
    const char *dot = strchr(name->text, '.');

    if (text_equal(name->text, "*"))
        return true;
    if (dot == NULL || text_equal(dot, ".") || strrchr(name->text, '.') == name->text) {
        error_set(err, ERROR_USAGE, "not of the form schema.table");
        return error_hint(err, "name the schema too, as in public.orders, or write *.orders for "
                               "that table in any schema");
    }
    /* Taken for one name it would match nothing, and so exclude nothing without a word. */
    if (name->bare_dots > 1 && name->has_bare_gap) {
        error_set(err, ERROR_USAGE, "looks like several tables with no comma between them");
        return error_hint(err, "add the commas, or put double quotes around the odd name");
    }
    return true;
}

static bool split(Arena *arena, const char *next, NamesKind kind, NameList *out, Error *err)
{
    for (size_t number = 1; *next != '\0'; number++) {
        Name name;

        if (!take_name(arena, &next, LIST_SEPARATORS, &name, err))
            return false;
        next += *next != '\0';
        if (name.text[0] == '\0')
            continue;
        if (kind == NAMES_TABLES && !check_pattern(&name, err))
            return number == 1 && *next == '\0' ? false : error_wrap(err, "item %zu", number);
        LIST_PUSH(out, name.text);
    }
    return true;
}

bool names_read_list(Loader *loader, const Node *node, NamesKind kind, TextList *out, Error *err)
{
    NameList names = {0};
    bool ok = true;

    for (size_t at = 0; ok && at < node_item_count(node); at++) {
        const char *text;
        Node item;

        ok = reference_expand_item(loader, node, at, "names", &item, &text, err) &&
             (split(&loader->arena, text, kind, &names, err) || node_blame(&item, err));
    }
    const char **kept = ARENA_ARRAY(&loader->arena, const char *, names.count);

    for (size_t at = 0; at < names.count; at++)
        kept[at] = names.items[at];
    *out = (TextList){kept, names.count};
    free(names.items);
    return ok;
}

bool names_parse_pattern(Arena *arena, const char *text, const char **out, Error *err)
{
    Name name;

    if (!take_name(arena, &text, LIST_SEPARATORS, &name, err))
        return false;
    if (*text != '\0') {
        error_set(err, ERROR_USAGE, "expected one table or pattern, but found a list");
        return error_hint(err, "give each an entry of its own, or put double quotes around a name "
                               "that holds a comma");
    }
    *out = name.text;
    return check_pattern(&name, err);
}

/* Leaves `*cursor` at the next of the `ends`, the first of which is the dot, or at the end. */
static bool take_qualified(Arena *arena, const char **cursor, const char *ends, QualifiedName *out,
                           Error *err)
{
    Name schema;
    Name name = {.text = ""};

    if (!take_name(arena, cursor, ends, &schema, err))
        return false;
    if (**cursor == '.') {
        ++*cursor;
        if (!take_name(arena, cursor, ends, &name, err))
            return false;
    }
    *out = (QualifiedName){schema.text, name.text};
    if (**cursor != '.' && schema.text[0] != '\0' && name.text[0] != '\0')
        return true;
    error_set(err, ERROR_USAGE, "not of the form schema.name");
    return error_hint(err, "use one dot, as in public.orders, and put double quotes around a part "
                           "that holds another");
}

bool names_parse_qualified(Arena *arena, const char *text, QualifiedName *out, Error *err)
{
    return take_qualified(arena, &text, ".", out, err);
}

static bool split_qualified(Arena *arena, const char *next, QualifiedList *out, Error *err)
{
    do {
        QualifiedName name;

        if (!take_qualified(arena, &next, ".,", &name, err))
            return false;
        LIST_PUSH(out, name);
    } while (*next++ != '\0');
    return true;
}

bool names_read_qualified(Loader *loader, const Node *node, QualifiedNames *out, Error *err)
{
    bool is_list = node->kind == NODE_LIST && node->count > 0;
    QualifiedList names = {0};
    bool ok = true;

    for (size_t at = 0; ok && at < (is_list ? node->count : 1); at++) {
        Node item = is_list ? node->items[at] : *node;
        const char *text;

        item.key = node->key;
        ok = node_expect(&item, NODE_TEXT, "a table", err) &&
             reference_expand(loader, &item, &text, err) &&
             (split_qualified(&loader->arena, text, &names, err) || node_blame(&item, err));
    }
    QualifiedName *kept = ARENA_ARRAY(&loader->arena, QualifiedName, names.count);

    for (size_t at = 0; at < names.count; at++)
        kept[at] = names.items[at];
    *out = (QualifiedNames){kept, names.count};
    free(names.items);
    return ok;
}

bool names_parse_target(Arena *arena, const char *text, const char **namespace, const char **table,
                        Error *err)
{
    Name name;

    *namespace = NULL;
    if (!take_name(arena, &text, ".", &name, err))
        return false;
    if (*text == '.') {
        *namespace = name.text;
        text++;
        if (!take_name(arena, &text, ".", &name, err))
            return false;
    }
    *table = name.text;
    if (*text != '\0' || name.text[0] == '\0' || text_equal(*namespace, "")) {
        error_set(err, ERROR_USAGE, "not of the form namespace.table or table");
        return error_hint(err, "use one dot at most, and put double quotes around a name that "
                               "holds a dot");
    }
    return (*namespace == NULL || names_check_template(*namespace, err)) &&
           names_check_template(*table, err);
}

bool names_check_template(const char *text, Error *err)
{
    for (const char *next = strpbrk(text, "{}"); next != NULL; next = strpbrk(next, "{}")) {
        if (!text_starts_with(next, SCHEMA_PLACEHOLDER) &&
            !text_starts_with(next, TABLE_PLACEHOLDER)) {
            error_set(err, ERROR_USAGE, "holds a brace that is not part of a placeholder");
            return error_hint(err, "the placeholders are {schema} and {table}");
        }
        next += strcspn(next, "}") + 1;
    }
    return true;
}
