#include "lake/iceberg/catalog/folder_name.h"

#include "base/text.h"

static bool starts_escape(const char *at)
{
    return *at == '~' && strspn(at + 1, "0123456789ABCDEF") >= 2;
}

static bool needs_escape(const char *name, const char *at, bool is_utf8)
{
    uint8_t byte = (uint8_t)*at;

    if (byte == '.')
        return text_equal(name, ".") || text_equal(name, "..") || text_equal(at, ".json");
    if (byte == '~')
        return starts_escape(at);
    return byte < ' ' || byte == 0x7F || (byte > 0x7F && !is_utf8) || strchr("/#?:", byte) != NULL;
}

bool folder_name_of(const char *name, Arena *arena, const char **out, Error *err)
{
    bool is_utf8 = text_is_utf8(slice_of_text(name));
    Buffer folder = {0};

    for (const char *at = name; *at != '\0'; at++) {
        if (needs_escape(name, at, is_utf8))
            buffer_printf(&folder, "~%02X", (uint8_t)*at);
        else
            buffer_append_byte(&folder, (uint8_t)*at);
    }
    bool fits = folder.size > 0 && folder.size <= FOLDER_NAME_BYTES_MAX;

    *out = arena_slice_text(arena, buffer_slice(&folder));
    buffer_free(&folder);
    if (fits)
        return true;
    error_set(err, ERROR_USAGE, "\"%s\" cannot name a folder, which takes 1 to %d bytes", name,
              FOLDER_NAME_BYTES_MAX);
    return error_hint(err, "change --namespace, --table-name or the table's target");
}

const char *folder_name_decode(const char *folder, Arena *arena)
{
    char *name = arena_text(arena, folder);
    size_t size = 0;
    const char *again;
    Error unused;

    for (const char *at = folder; *at != '\0'; at++) {
        if (starts_escape(at)) {
            name[size++] = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            name[size++] = *at;
        }
    }
    name[size] = '\0';
    return folder_name_of(name, arena, &again, &unused) && text_equal(again, folder) ? name : NULL;
}
