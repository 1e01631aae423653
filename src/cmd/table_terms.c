#include "cmd/table_terms.h"

#include "base/text.h"
#include "cmd/names.h"
#include "cmd/reference.h"

#define GAPS "; \t\r\n"

typedef struct {
    Loader *loader;
    TermsKind kind;
    LIST(NamedTerms) found;
} Reader;

/* YAML splits [bucket(id, 16)] at the comma, so the items are parsed as one text. */
bool table_terms_read(Loader *loader, const Node *node, const char *pattern, TermsKind kind,
                      NamedTerms *out, Error *err)
{
    const char *text;

    *out = (NamedTerms){.pattern = pattern};
    return node_item_count(node) == 0 ||
           (reference_expand_list(loader, node, &text, err) &&
            (terms_parse(&loader->arena, text, kind, out, err) || node_blame(node, err)));
}

/* Like strcspn, but what is in quotes does not count. */
static size_t span_until(const char *text, const char *ends)
{
    char quote = '\0';
    size_t size = 0;

    for (; text[size] != '\0' && (quote != '\0' || strchr(ends, text[size]) == NULL); size++) {
        if (text[size] == quote)
            quote = '\0';
        else if (quote == '\0' && (text[size] == '"' || text[size] == '`'))
            quote = text[size];
    }
    return size;
}

static bool add_entry(Reader *reader, char *entry, Error *err)
{
    Arena *arena = &reader->loader->arena;
    char *equals = entry + span_until(entry, "=");
    NamedTerms terms;

    if (*equals == '\0') {
        error_set(err, ERROR_USAGE, "not of the form TABLE=TERMS");
        return error_hint(err, "name the table first, as in 'public.orders=%s', or * for all",
                          reader->kind == TERMS_OF_ORDER ? "total desc,id" : "days(created_at)");
    }
    *equals++ = '\0';
    if (equals[span_until(equals, "=")] != '\0') {
        error_set(err, ERROR_USAGE, "looks like several tables with only a comma between them");
        return error_hint(err, "give the option once for each, or put a semicolon between them");
    }
    if (!names_parse_pattern(arena, entry, &terms.pattern, err) ||
        !terms_parse(arena, equals, reader->kind, &terms, err))
        return false;
    LIST_PUSH(&reader->found, terms);
    return true;
}

static bool add_entries(Reader *reader, const char *next, Error *err)
{
    next += strspn(next, GAPS);
    do {
        size_t size = span_until(next, ";\n");

        if (!add_entry(reader, arena_slice_text(&reader->loader->arena, slice_make(next, size)),
                       err))
            return false;
        next += size;
        next += strspn(next, GAPS);
    } while (*next != '\0');
    return true;
}

static bool add_texts(Reader *reader, const Node *node, Error *err)
{
    for (size_t at = 0; at < node_item_count(node); at++) {
        const char *text;
        Node item;

        if (!reference_expand_item(reader->loader, node, at, "text", &item, &text, err))
            return false;
        if (!add_entries(reader, text, err))
            return node_blame(&item, err);
    }
    return true;
}

static bool add_map(Reader *reader, const Node *node, Error *err)
{
    for (size_t at = 0; at < node->count; at++) {
        const Node *item = &node->items[at];
        const char *pattern;
        NamedTerms terms;

        if (!names_parse_pattern(&reader->loader->arena, item->key, &pattern, err))
            return node_blame_secret(item, err);
        if (!table_terms_read(reader->loader, item, pattern, reader->kind, &terms, err))
            return false;
        LIST_PUSH(&reader->found, terms);
    }
    return true;
}

bool table_terms_read_all(Loader *loader, const Node *node, TermsKind kind, TermsByTable *out,
                          Error *err)
{
    Reader reader = {.loader = loader, .kind = kind};
    bool ok = node->kind == NODE_MAP ? add_map(&reader, node, err) : add_texts(&reader, node, err);
    NamedTerms *kept = ARENA_ARRAY(&loader->arena, NamedTerms, reader.found.count);

    for (size_t at = 0; at < reader.found.count; at++)
        kept[at] = reader.found.items[at];
    *out = (TermsByTable){kept, reader.found.count};
    free(reader.found.items);
    return ok;
}
