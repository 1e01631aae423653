#include "lake/iceberg/metadata/column_properties.h"

#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/schema_json.h"

#define NAME_MAPPING_PROPERTY "schema.name-mapping.default"

/* A column's name follows each. Java sets no more properties of a table while one of the first kind
 * names a column that is gone. */
static const char *const setting_prefixes[] = {
    "write.metadata.metrics.column.",         "write.parquet.bloom-filter-enabled.column.",
    "write.parquet.bloom-filter-fpp.column.", "write.parquet.bloom-filter-ndv.column.",
    "write.parquet.stats-enabled.column.",
};

typedef struct {
    const TableMetadata *base;
    Arena *arena;
    Property *items;
    size_t count;
} Changes;

static const char *setting_key(const Changes *changes, const char *prefix, const char *name)
{
    return arena_printf(changes->arena, "%s%s", prefix, name);
}

/* All are removed before any is set, since two columns may swap names. */
static void move_settings(Changes *changes, const char *prefix, const Schema *before,
                          const Schema *after)
{
    const char **values = ARENA_ARRAY(changes->arena, const char *, before->count);

    for (size_t i = 0; i < before->count; i++) {
        const char *key = setting_key(changes, prefix, before->fields[i].name);

        values[i] = metadata_property(changes->base, key);
        if (values[i] != NULL)
            changes->items[changes->count++] = (Property){key, NULL};
    }
    for (size_t i = 0; i < before->count; i++) {
        const Field *field = values[i] ? schema_find_id(after, before->fields[i].id) : NULL;

        if (field != NULL)
            changes->items[changes->count++] = (Property){setting_key(changes, prefix, field->name),
                                                          arena_text(changes->arena, values[i])};
    }
}

static const json_t *old_entry(const json_t *mapping, int32_t id)
{
    for (size_t i = 0; i < json_array_size(mapping); i++) {
        const json_t *entry = json_array_get(mapping, i);

        if (json_integer_value(json_object_get(entry, "field-id")) == id)
            return entry;
    }
    return NULL;
}

static json_t *map_fields(const json_t *old_mapping, const Schema *schema);

/* A field keeps its earlier names, unless one beside it now has one. */
static json_t *map_field(const json_t *old_mapping, const Schema *schema, const Field *field)
{
    const json_t *old = old_entry(old_mapping, field->id);
    const json_t *old_names = json_object_get(old, "names");
    const json_t *old_fields = json_object_get(old, "fields");
    json_t *names = json_build("[o]", json_build_text(field->name));
    json_t *entry = json_build("{s:i, s:o}", "field-id", field->id, "names", names);

    for (size_t i = 0; i < json_array_size(old_names); i++) {
        const char *name = json_string_value(json_array_get(old_names, i));

        if (name != NULL && schema_find(schema, name) == NULL)
            json_build_append(names, json_build_text(name));
    }
    if (field->type.is_list) {
        Field element = field_element(field);

        json_build_set(entry, "fields", map_fields(old_fields, &(Schema){&element, 1}));
    } else if (field->type.kind == TYPE_STRUCT) {
        json_build_set(entry, "fields", map_fields(old_fields, field->type.members));
    }
    return entry;
}

static json_t *map_fields(const json_t *old_mapping, const Schema *schema)
{
    json_t *mapping = json_build("[]");

    for (size_t i = 0; i < schema->count; i++)
        json_build_append(mapping, map_field(old_mapping, schema, &schema->fields[i]));
    return mapping;
}

/* One that cannot be parsed has no names to keep. */
static const char *remap(const char *text, const Schema *schema, Arena *arena)
{
    json_t *old = json_loads(text, 0, NULL);
    json_t *mapping = map_fields(old, schema);
    const char *value = json_build_string(mapping, arena);

    json_decref(mapping);
    json_decref(old);
    return value;
}

Properties column_properties_follow(const TableMetadata *base, const Schema *before,
                                    const Schema *after, Arena *arena)
{
    const char *mapping = metadata_property(base, NAME_MAPPING_PROPERTY);
    size_t most = 2 + 2 * COUNT_OF(setting_prefixes) * before->count;
    Changes changes = {base, arena, ARENA_ARRAY(arena, Property, most), 0};

    changes.items[changes.count++] =
        (Property){KEY_COLUMNS_PROPERTY, schema_json_key_columns(after, arena)};
    if (mapping != NULL)
        changes.items[changes.count++] =
            (Property){NAME_MAPPING_PROPERTY, remap(mapping, after, arena)};
    for (size_t i = 0; i < COUNT_OF(setting_prefixes); i++)
        move_settings(&changes, setting_prefixes[i], before, after);
    return (Properties){changes.items, changes.count};
}
