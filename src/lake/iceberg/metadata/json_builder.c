#include "lake/iceberg/metadata/json_builder.h"

#include "base/text.h"

static void require_success(int status)
{
    if (status != 0)
        memory_require(NULL);
}

json_t *json_build_text(const char *text)
{
    Buffer valid = {0};

    text_append_utf8(&valid, slice_of_text(text));
    json_t *json = memory_require(json_string(buffer_text(&valid)));

    buffer_free(&valid);
    return json;
}

json_t *json_build(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    json_t *json = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    return memory_require(json);
}

void json_build_set(json_t *object, const char *key, json_t *value)
{
    CHECK(json_is_object(object) && text_is_utf8(slice_of_text(key)));
    require_success(json_object_set_new_nocheck(object, key, value));
}

void json_build_append(json_t *array, json_t *value)
{
    CHECK(json_is_array(array));
    require_success(json_array_append_new(array, value));
}

static int append_piece(const char *piece, size_t size, void *out)
{
    buffer_append(out, piece, size);
    return 0;
}

void json_build_set_properties(json_t *object, Properties properties)
{
    for (size_t i = 0; i < properties.count; i++) {
        const Property *property = &properties.items[i];

        if (property->value != NULL)
            json_build_set(object, property->key, json_build_text(property->value));
        else
            json_object_del(object, property->key);
    }
}

void json_build_dump(const json_t *json, Buffer *out)
{
    require_success(json_dump_callback(json, append_piece, out, JSON_COMPACT));
}

const char *json_build_string(const json_t *json, Arena *arena)
{
    Buffer text = {0};

    json_build_dump(json, &text);
    const char *copy = arena_slice_text(arena, buffer_slice(&text));

    buffer_free(&text);
    return copy;
}
