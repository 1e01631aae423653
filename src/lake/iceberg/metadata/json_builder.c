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

static int append_piece(const char *piece, size_t size, void *out)
{
    buffer_append(out, piece, size);
    return 0;
}

/* jansson holds only valid UTF-8. */
static void dump_text(const char *text, size_t size, Buffer *out)
{
    uint8_t *room = buffer_reserve(out, size + 2);
    bool is_plain = true;

    for (size_t i = 0; i < size; i++)
        is_plain &= ((uint8_t)text[i] >= ' ') & (text[i] != '"') & (text[i] != '\\');
    if (!is_plain) {
        text_append_json(out, slice_make(text, size));
        return;
    }
    room[0] = room[size + 1] = '"';
    memcpy(room + 1, text, size);
    out->size += size + 2;
}

static void dump_integer(json_int_t number, Buffer *out)
{
    char digits[sizeof "-9223372036854775808"];
    char *start = digits + sizeof digits;
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;

    do {
        *--start = (char)('0' + rest % 10);
    } while ((rest /= 10) > 0);
    if (number < 0)
        *--start = '-';
    buffer_append(out, start, (size_t)(digits + sizeof digits - start));
}

static void dump_object(json_t *json, Buffer *out)
{
    void *first = json_object_iter(json);

    buffer_append_byte(out, '{');
    for (void *at = first; at != NULL; at = json_object_iter_next(json, at)) {
        const char *key = json_object_iter_key(at);

        if (at != first)
            buffer_append_byte(out, ',');
        dump_text(key, strlen(key), out);
        buffer_append_byte(out, ':');
        json_build_dump(json_object_iter_value(at), out);
    }
    buffer_append_byte(out, '}');
}

static void dump_array(const json_t *json, Buffer *out)
{
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        json_build_dump(json_array_get(json, i), out);
    }
    buffer_append_byte(out, ']');
}

/* Each commit writes all snapshots again, and jansson's own dump would be half of its time. */
void json_build_dump(const json_t *json, Buffer *out)
{
    if (json_is_string(json))
        dump_text(json_string_value(json), json_string_length(json), out);
    else if (json_is_integer(json))
        dump_integer(json_integer_value(json), out);
    else if (json_is_object(json))
        dump_object((json_t *)json, out);
    else if (json_is_array(json))
        dump_array(json, out);
    else
        require_success(json_dump_callback(json, append_piece, out, JSON_ENCODE_ANY));
}

const char *json_build_string(const json_t *json, Arena *arena)
{
    Buffer text = {0};

    json_build_dump(json, &text);
    const char *copy = arena_slice_text(arena, buffer_slice(&text));

    buffer_free(&text);
    return copy;
}
