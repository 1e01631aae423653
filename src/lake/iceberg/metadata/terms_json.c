#include "lake/iceberg/metadata/terms_json.h"

#include <strings.h>

#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"
#include "lake/iceberg/metadata/schema_json.h"

static bool has_width(TransformKind kind)
{
    return kind == TRANSFORM_BUCKET || kind == TRANSFORM_TRUNCATE;
}

static json_t *transform_json(Transform transform)
{
    const char *name = transform_name(transform.kind);

    if (!has_width(transform.kind))
        return json_build_text(name);
    return memory_require(json_sprintf("%s[%d]", name, transform.width));
}

json_t *terms_json_of_spec(Terms terms, const Schema *fields)
{
    json_t *json = json_build("[]");

    for (size_t i = 0; i < terms.count; i++)
        json_build_append(json,
                          json_build("{s:o, s:o, s:i, s:i}", "name",
                                     json_build_text(fields->fields[i].name), "transform",
                                     transform_json(terms.items[i].transform), "source-id",
                                     terms.items[i].field_id, "field-id", fields->fields[i].id));
    return json;
}

json_t *terms_json_of_order(Terms terms)
{
    json_t *json = json_build("[]");

    for (size_t i = 0; i < terms.count; i++) {
        const Term *term = &terms.items[i];

        json_build_append(json,
                          json_build("{s:o, s:i, s:s, s:s}", "transform",
                                     transform_json(term->transform), "source-id", term->field_id,
                                     "direction", term->descends ? "desc" : "asc", "null-order",
                                     term->puts_nulls_last ? "nulls-last" : "nulls-first"));
    }
    return json;
}

/* `text` is what follows the name, such as [16]. */
static bool parse_width(const char *text, Arena *arena, int32_t *out)
{
    size_t size = strlen(text);
    int64_t width;

    if (size < 3 || text[0] != '[' || text[size - 1] != ']' ||
        !text_to_int64(arena_slice_text(arena, slice_make(text + 1, size - 2)), &width))
        return false;
    *out = (int32_t)width;
    return width >= 1 && width <= INT32_MAX;
}

static bool parse_transform(const char *text, Arena *arena, Transform *out)
{
    for (TransformKind kind = 0; text != NULL && kind <= TRANSFORM_VOID; kind++) {
        size_t size = strlen(transform_name(kind));

        if (strncasecmp(text, transform_name(kind), size) != 0)
            continue;
        out->kind = kind;
        return has_width(kind) ? parse_width(text + size, arena, &out->width) : text[size] == '\0';
    }
    return false;
}

static bool says(const json_t *json, const char *key, const char *word)
{
    const char *text = json_text_at(json, key);

    return text != NULL && strcasecmp(text, word) == 0;
}

bool terms_json_parse(const json_t *fields, Arena *arena, Terms *out)
{
    size_t count = json_array_size(fields);
    Term *terms = ARENA_ARRAY(arena, Term, count);

    *out = (Terms){0};
    for (size_t i = 0; i < count; i++) {
        const json_t *json = json_array_get(fields, i);

        if (!schema_json_parse_id(json_object_get(json, "source-id"), &terms[i].field_id) ||
            !parse_transform(json_text_at(json, "transform"), arena, &terms[i].transform))
            return false;
        terms[i].descends = says(json, "direction", "desc");
        terms[i].puts_nulls_last = says(json, "null-order", "nulls-last");
    }
    *out = (Terms){terms, count};
    return json_is_array(fields);
}
