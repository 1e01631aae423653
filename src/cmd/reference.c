#include "cmd/reference.h"

#include "base/text.h"
#include "cmd/connection.h"

#define OPENING "${"
#define ESCAPED_OPENING "$${"
#define ENV_OPENING "${env:"
#define FILE_OPENING "${file:"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Of all references together. */
#define REFERENCED_BYTES_MAX (4 * MIB)

typedef struct ReadFile {
    const char *path;
    const char *text;
    struct ReadFile *next;
} ReadFile;

static bool fetch_variable(Loader *loader, const char *name, Buffer *out, Error *err)
{
    const char *value = loader->host->variable(name);

    if (value == NULL) {
        error_set(err, ERROR_USAGE, "the variable %s is not set",
                  connection_is_possible(name) ? "that it names" : name);
        return error_hint(err, "export it, or take the ${env:NAME} out");
    }
    buffer_append_text(out, value);
    return true;
}

/* Editors add these around a secret. */
static void drop_mark_and_newline(Buffer *text)
{
    size_t mark_size = strlen(BYTE_ORDER_MARK);

    if (text_starts_with(buffer_text(text), BYTE_ORDER_MARK)) {
        text->size -= mark_size;
        memmove(text->data, text->data + mark_size, text->size);
    }
    while (text->size > 0 && strchr("\r\n", text->data[text->size - 1]) != NULL)
        text->size--;
}

static bool read_file(const Loader *loader, const char *path, Buffer *out, Error *err)
{
    if (!loader->host->read_file(path, REFERENCED_BYTES_MAX, out, err))
        return error_hint(err, "${file:PATH} needs a small text file that this user can read");
    if (strlen(buffer_text(out)) != out->size) {
        error_set(err, ERROR_USAGE, "%s holds a NUL byte", path);
        return error_hint(err, "save it as UTF-8 text");
    }
    drop_mark_and_newline(out);
    return true;
}

/* Each is read once, since a pipe would be empty the second time. */
static bool fetch_file(Loader *loader, const char *path, Buffer *out, Error *err)
{
    if (!host_resolve_path(loader, path, &path, err))
        return false;
    for (const ReadFile *file = loader->files; file != NULL; file = file->next) {
        if (text_equal(file->path, path)) {
            buffer_append_text(out, file->text);
            return true;
        }
    }
    if (!read_file(loader, path, out, err))
        return false;
    ReadFile *file = ARENA_NEW(&loader->arena, ReadFile);

    *file = (ReadFile){path, arena_text(&loader->arena, buffer_text(out)), loader->files};
    loader->files = file;
    return true;
}

/* The name or path between `opening` and the brace at `end`, or NULL. */
static const char *argument_of(Arena *arena, const char *start, const char *end,
                               const char *opening)
{
    if (end == NULL || !text_starts_with(start, opening) || start + strlen(opening) == end)
        return NULL;
    start += strlen(opening);
    return arena_slice_text(arena, slice_make(start, (size_t)(end - start)));
}

static bool fetch(Loader *loader, const char *start, const char *end, Buffer *out, Error *err)
{
    const char *name = argument_of(&loader->arena, start, end, ENV_OPENING);
    const char *path = argument_of(&loader->arena, start, end, FILE_OPENING);

    if (name == NULL && path == NULL) {
        error_set(err, ERROR_USAGE, "a ${ starts neither ${env:NAME} nor ${file:PATH}");
        return error_hint(err, "use one of those two forms, or write $${ for a plain ${");
    }
    if (name != NULL ? !fetch_variable(loader, name, out, err)
                     : !fetch_file(loader, path, out, err))
        return false;
    loader->referenced_bytes += out->size;
    if (loader->referenced_bytes <= REFERENCED_BYTES_MAX)
        return true;
    error_set(err, ERROR_USAGE, "references yield more than %zu bytes", REFERENCED_BYTES_MAX);
    return error_hint(err, "check that each ${file:PATH} names the right file");
}

/* `parts` says how to escape at each byte of `text`, or is NULL. */
static bool expand(Loader *loader, const char *text, const uint8_t *parts, const char **out,
                   Error *err)
{
    Buffer result = {0};
    Buffer value = {0};
    bool ok = true;

    for (const char *next = text; *next != '\0'; next++) {
        if (text_starts_with(next, ESCAPED_OPENING)) {
            buffer_append_text(&result, OPENING);
            next += strlen(ESCAPED_OPENING) - 1;
        } else if (text_starts_with(next, OPENING)) {
            const char *end = strchr(next, '}');

            value.size = 0;
            ok = fetch(loader, next, end, &value, err);
            if (!ok)
                break;
            connection_append_escaped(&result, parts == NULL ? PART_OTHER : parts[next - text],
                                      buffer_slice(&value));
            next = end;
        } else {
            buffer_append_byte(&result, (uint8_t)*next);
        }
    }
    *out = arena_slice_text(&loader->arena, buffer_slice(&result));
    buffer_free(&result);
    buffer_free(&value);
    return ok;
}

bool reference_expand_path(Loader *loader, const Node *node, const char **out, Error *err)
{
    if (!node_expect(node, NODE_TEXT, "one value", err))
        return false;
    return expand(loader, node->text, NULL, out, err) || node_blame(node, err);
}

bool reference_expand(Loader *loader, const Node *node, const char **out, Error *err)
{
    if (!reference_expand_path(loader, node, out, err))
        return false;
    if (text_is_utf8(slice_of_text(*out)))
        return true;
    error_set(err, ERROR_USAGE, "not valid UTF-8");
    error_hint(err, "write it in UTF-8, whatever the database's encoding is");
    return node_blame(node, err);
}

bool reference_expand_item(Loader *loader, const Node *node, size_t at, const char *wanted,
                           Node *item, const char **out, Error *err)
{
    *item = node_item(node, at);
    return node_expect(item, NODE_TEXT, wanted, err) && reference_expand(loader, item, out, err);
}

bool reference_expand_list(Loader *loader, const Node *node, const char **out, Error *err)
{
    Buffer joined = {0};
    bool ok = true;

    for (size_t at = 0; ok && at < node_item_count(node); at++) {
        const char *text;
        Node item;

        ok = reference_expand_item(loader, node, at, "text", &item, &text, err);
        if (ok)
            buffer_printf(&joined, "%s%s", at == 0 ? "" : ",", text);
    }
    *out = arena_text(&loader->arena, buffer_text(&joined));
    buffer_free(&joined);
    return ok;
}

/* Blanks the references out, so that the slashes of a path are not taken for those of the URI. */
static const char *outline_of(Arena *arena, const char *text)
{
    char *outline = arena_text(arena, text);

    for (char *start = strstr(outline, OPENING); start != NULL; start = strstr(start, OPENING)) {
        size_t size = start > outline && start[-1] == '$' ? 1 : strcspn(start, "}");

        memset(start, '_', size);
        start += size;
    }
    return outline;
}

bool reference_expand_source(Loader *loader, const Node *node, const char **out, Error *err)
{
    if (!node_expect(node, NODE_TEXT, "a connection string", err))
        return false;
    uint8_t *parts = ARENA_ARRAY(&loader->arena, uint8_t, strlen(node->text) + 1);

    connection_find_parts(outline_of(&loader->arena, node->text), parts);
    return expand(loader, node->text, parts, out, err) || node_blame_secret(node, err);
}

const char *reference_escape(Arena *arena, const char *text)
{
    Buffer escaped = {0};

    for (; *text != '\0'; text++) {
        if (text_starts_with(text, OPENING))
            buffer_append_byte(&escaped, '$');
        buffer_append_byte(&escaped, (uint8_t)*text);
    }
    const char *kept = arena_slice_text(arena, buffer_slice(&escaped));

    buffer_free(&escaped);
    return kept;
}
