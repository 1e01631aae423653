#include "lake/iceberg/catalog/rest/rest_request.h"

#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/schema_json.h"

enum {
    LAST_ADDED = -1 /* stands for the id that the server has just given */
};

static json_t *properties_set(Properties properties)
{
    json_t *object = json_build("{}");

    json_build_set_properties(object, properties);
    return object;
}

/* Those that the base lacks are named too, since the table may have got them meanwhile. */
static json_t *properties_removed(Properties properties)
{
    json_t *keys = json_build("[]");

    for (size_t i = 0; i < properties.count; i++) {
        const Property *property = &properties.items[i];
        bool is_last = true;

        for (size_t j = i + 1; is_last && j < properties.count; j++)
            is_last = strcmp(properties.items[j].key, property->key) != 0;
        if (is_last && property->value == NULL)
            json_build_append(keys, json_build_text(property->key));
    }
    return keys;
}

json_t *rest_request_create(const RestName *name, const char *location, const Schema *schema,
                            Properties properties)
{
    int64_t last_id;
    json_t *settings = properties_set(properties);
    json_t *body = json_build("{s:s, s:o, s:{s:i, s:[]}, s:{s:i, s:[]}, s:b, s:o}", "name",
                              name->given.name, "schema", schema_json_create(schema, &last_id),
                              "partition-spec", "spec-id", 0, "fields", "write-order", "order-id",
                              0, "fields", "stage-create", false, "properties", settings);

    json_build_set(settings, "format-version",
                   memory_require(json_sprintf("%d", ICEBERG_FORMAT_VERSION)));
    if (location != NULL)
        json_build_set(body, "location", json_build_text(location));
    return body;
}

static json_t *requirements(const TableMetadata *base)
{
    json_t *head = base->current.id != 0 ? json_integer(base->current.id) : json_null();

    return json_build("[{s:s, s:s}, {s:s, s:s, s:o}, {s:s, s:I}, {s:s, s:I}]", "type",
                      "assert-table-uuid", "uuid", base->uuid, "type", "assert-ref-snapshot-id",
                      "ref", "main", "snapshot-id", head, "type", "assert-current-schema-id",
                      "current-schema-id", (json_int_t)base->schema_id, "type",
                      "assert-default-spec-id", "default-spec-id", (json_int_t)base->spec_id);
}

/* The update replaces the whole ref, so what it leaves out would be lost. */
static json_t *move_branch(const TableMetadata *base, int64_t snapshot_id)
{
    static const char *const retention[] = {"max-ref-age-ms", "max-snapshot-age-ms",
                                            "min-snapshots-to-keep"};
    const json_t *old = json_object_get(json_object_get(base->root, "refs"), "main");
    json_t *move = json_build("{s:s, s:s, s:s, s:I}", "action", "set-snapshot-ref", "ref-name",
                              "main", "type", "branch", "snapshot-id", (json_int_t)snapshot_id);

    for (size_t i = 0; i < COUNT_OF(retention); i++) {
        const json_t *value = json_object_get(old, retention[i]);

        if (json_is_integer(value))
            json_build_set(move, retention[i], json_integer(json_integer_value(value)));
    }
    return move;
}

static void add_unless_empty(json_t *updates, const char *action, const char *key, json_t *value)
{
    if (json_object_size(value) + json_array_size(value) > 0)
        json_build_append(updates, json_build("{s:s, s:O}", "action", action, key, value));
    json_decref(value);
}

static void unsort(json_t *updates)
{
    json_build_append(updates, json_build("{s:s, s:o}", "action", "add-sort-order", "sort-order",
                                          metadata_unsorted_json()));
    json_build_append(updates, json_build("{s:s, s:i}", "action", "set-default-sort-order",
                                          "sort-order-id", SORT_ORDER_NONE));
}

/* Older servers need the last column id. Newer ones go by the schemas that they are given. */
static void add_schemas(json_t *updates, const SchemaUpdate *update)
{
    json_int_t current_id = schema_json_id(update->current);

    if (update->unsorts)
        unsort(updates);
    for (size_t i = 0; i < json_array_size(update->added); i++) {
        json_t *schema = json_array_get(update->added, i);

        json_build_append(updates,
                          json_build("{s:s, s:O, s:I}", "action", "add-schema", "schema", schema,
                                     "last-column-id", (json_int_t)update->last_column_id));
        if (schema == update->current && i + 1 == json_array_size(update->added))
            current_id = LAST_ADDED;
    }
    json_build_append(
        updates, json_build("{s:s, s:I}", "action", "set-current-schema", "schema-id", current_id));
}

json_t *rest_request_commit(const RestName *name, const TableMetadata *base,
                            const MetadataUpdate *update)
{
    json_t *updates = json_build("[]");

    if (update->schema != NULL)
        add_schemas(updates, update->schema);
    if (update->snapshot != NULL) {
        json_build_append(updates, json_build("{s:s, s:o}", "action", "add-snapshot", "snapshot",
                                              metadata_snapshot_json(base, update)));
        json_build_append(updates, move_branch(base, update->snapshot->id));
    }
    add_unless_empty(updates, "set-properties", "updates", properties_set(update->properties));
    add_unless_empty(updates, "remove-properties", "removals",
                     properties_removed(update->properties));
    return json_build("{s:{s:o, s:s}, s:o, s:o}", "identifier", "namespace",
                      rest_name_levels(name, name->depth), "name", name->given.name, "requirements",
                      requirements(base), "updates", updates);
}
