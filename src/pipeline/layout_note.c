#include "pipeline/layout_note.h"

#include <inttypes.h>
#include <jansson.h>
#include <xxhash.h>

#include "base/text.h"

enum {
    FIELDS_VERSION = 1
};

/* It leaves out the ids, which a new table gets only as it is made. */
static const char *digest_of(const Schema *schema, Arena *arena)
{
    uint64_t digest = 0;

    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];
        const char *type = type_text(field->type, arena);

        digest = XXH3_64bits_withSeed(field->name, strlen(field->name), digest);
        digest = XXH3_64bits_withSeed(type, strlen(type), digest + field->is_key);
    }
    return arena_printf(arena, "%016" PRIx64, digest);
}

static void format_arranging(const Layout *layout, json_t *root)
{
    json_t *aliases = memory_require(json_object());
    json_t *ids = memory_require(json_array());

    for (size_t i = 0; i < layout->aliases.count; i++)
        CHECK(json_object_set_new(aliases, layout->aliases.items[i].name,
                                  json_integer(layout->aliases.items[i].origin)) == 0);
    for (size_t i = 0; i < layout->partitioned_by.count; i++)
        CHECK(json_array_append_new(ids, json_integer(layout->partitioned_by.items[i])) == 0);
    CHECK(layout->aliases.count == 0 || json_object_set(root, "aliases", aliases) == 0);
    CHECK(layout->partitioned_by.count == 0 || json_object_set(root, "partitioned-by", ids) == 0);
    json_decref(aliases);
    json_decref(ids);
}

const char *layout_note_format(Layout *layout)
{
    json_t *origins = memory_require(json_array());
    json_t *ids = memory_require(json_array());

    for (size_t i = 0; i < layout->schema.count; i++) {
        CHECK(json_array_append_new(origins, json_integer(layout->schema.fields[i].origin)) == 0);
        CHECK(json_array_append_new(ids, json_integer(layout->schema.fields[i].id)) == 0);
    }
    json_t *root = memory_require(json_pack("{si ss so so ss}", "version", FIELDS_VERSION, "table",
                                            layout->identity, "origins", origins, "ids", ids,
                                            "digest", digest_of(&layout->schema, &layout->arena)));

    format_arranging(layout, root);
    char *text = memory_require(json_dumps(root, JSON_COMPACT));
    const char *kept = arena_text(&layout->arena, text);

    free(text);
    json_decref(root);
    return kept;
}

static bool are_origins(const json_t *origins, size_t count)
{
    bool ok = json_array_size(origins) == count;

    for (size_t i = 0; ok && i < count; i++) {
        json_int_t origin = json_integer_value(json_array_get(origins, i));

        ok = origin > 0 && origin <= UINT32_MAX;
        for (size_t other = 0; ok && other < i; other++)
            ok = json_integer_value(json_array_get(origins, other)) != origin;
    }
    return ok;
}

static bool fits(const json_t *root, Layout *layout)
{
    const json_t *ids = json_object_get(root, "ids");
    bool ok = json_integer_value(json_object_get(root, "version")) == FIELDS_VERSION &&
              json_is_string(json_object_get(root, "table")) &&
              json_array_size(ids) == layout->schema.count &&
              are_origins(json_object_get(root, "origins"), layout->schema.count) &&
              text_equal(json_string_value(json_object_get(root, "digest")),
                         digest_of(&layout->schema, &layout->arena));

    for (size_t i = 0; ok && i < layout->schema.count; i++) {
        json_int_t id = json_integer_value(json_array_get(ids, i));

        ok = id == 0 || id == layout->schema.fields[i].id;
    }
    return ok;
}

/* A number that is no origin or id matches no field. */
static FieldIds read_arranging(Layout *layout, const json_t *root)
{
    json_t *names = json_object_get(root, "aliases");
    const json_t *numbers = json_object_get(root, "partitioned-by");
    Alias *aliases = ARENA_ARRAY(&layout->arena, Alias, json_object_size(names));
    int32_t *ids = ARENA_ARRAY(&layout->arena, int32_t, json_array_size(numbers));
    const char *name;
    json_t *origin;

    layout->aliases.items = aliases;
    json_object_foreach(names, name, origin)
    {
        aliases[layout->aliases.count++] =
            (Alias){arena_text(&layout->arena, name), (uint32_t)json_integer_value(origin)};
    }
    for (size_t i = 0; i < json_array_size(numbers); i++)
        ids[i] = (int32_t)json_integer_value(json_array_get(numbers, i));
    return (FieldIds){ids, json_array_size(numbers)};
}

FieldIds layout_note_read(Layout *layout)
{
    json_t *root = json_loads(layout->fields, 0, NULL);
    bool has_origins = fits(root, layout);
    const json_t *origins = has_origins ? json_object_get(root, "origins") : NULL;

    for (size_t i = 0; i < layout->schema.count; i++)
        layout->schema.fields[i].origin = (uint32_t)json_integer_value(json_array_get(origins, i));
    if (has_origins)
        layout->identity =
            arena_text(&layout->arena, json_string_value(json_object_get(root, "table")));
    FieldIds partitioned_by = read_arranging(layout, root);

    json_decref(root);
    return partitioned_by;
}
