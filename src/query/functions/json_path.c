#include "query/functions/json_path.h"

JsonCursor json_at(Slice array, int64_t index)
{
    index += index < 0 ? (int64_t)json_length(array) : 0;
    for (JsonCursor cursor = json_enter(array); index >= 0 && json_next(&cursor); index--)
        if (index == 0)
            return cursor;
    return (JsonCursor){0};
}

bool json_read_index(Slice step, Arena *arena, int64_t *index)
{
    const char *text = arena_slice_text(arena, step);
    char *end;

    *index = strtol(text, &end, 10);
    return end != text && *end == '\0' && *index >= INT32_MIN && *index <= INT32_MAX;
}

bool json_find(Slice container, Slice step, Arena *arena, JsonCursor *found, SqlError *err)
{
    int64_t index;
    Slice name;

    *found = (JsonCursor){0};
    if (json_kind(container) == JSON_KIND_ARRAY && json_read_index(step, arena, &index))
        *found = json_at(container, index);
    for (JsonCursor cursor = json_enter(container); cursor.has_keys && json_next(&cursor);) {
        if (!json_unquote(cursor.key, arena, &name, err))
            return false;
        if (slice_equal(name, step))
            *found = cursor;
    }
    return true;
}
