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

static void require_number(json_t *list, const char *key, int64_t number)
{
    json_build_append(list,
                      json_build("{s:s+, s:I}", "type", "assert-", key, key, (json_int_t)number));
}

/* `snapshot_id` is 0 for a ref that must not exist. */
static void require_ref(json_t *list, const char *name, int64_t snapshot_id)
{
    json_build_append(list, json_build("{s:s, s:o, s:o}", "type", "assert-ref-snapshot-id", "ref",
                                       json_build_text(name), "snapshot-id",
                                       snapshot_id != 0 ? json_integer(snapshot_id) : json_null()));
}

/* One of them may have been moved to a snapshot that is to go. No requirement tells of a new one.
 */
static void require_other_refs(json_t *list, const TableMetadata *base)
{
    json_t *refs = json_object_get(base->root, "refs");

    for (void *at = json_object_iter(refs); at != NULL; at = json_object_iter_next(refs, at)) {
        const json_t *id = json_object_get(json_object_iter_value(at), "snapshot-id");

        if (strcmp(json_object_iter_key(at), "main") != 0)
            require_ref(list, json_object_iter_key(at), json_integer_value(id));
    }
}

static json_t *requirements(const TableMetadata *base, const MetadataUpdate *update)
{
    json_t *list = json_build("[{s:s, s:s}]", "type", "assert-table-uuid", "uuid", base->uuid);

    require_ref(list, "main", base->current.id);
    require_number(list, "current-schema-id", base->schema_id);
    require_number(list, "default-spec-id", base->spec_id);
    if (update->arrangement != NULL) {
        require_number(list, "last-assigned-partition-id", base->last_partition_id);
        require_number(list, "default-sort-order-id", base->order_id);
    }
    if (update->expired_count > 0)
        require_other_refs(list, base);
    return list;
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

static void add_number(json_t *updates, const char *action, const char *key, int64_t number)
{
    json_build_append(updates, json_build("{s:s, s:I}", "action", action, key, (json_int_t)number));
}

/* Adds the specs or the sort orders. Gives what to call the one with that id. */
static int64_t add_each(json_t *updates, const char *kind, const json_t *added, const char *id_key,
                        int64_t id)
{
    json_t *item = NULL;

    for (size_t i = 0; i < json_array_size(added); i++) {
        item = json_array_get(added, i);
        json_build_append(updates, json_build("{s:s+, s:O}", "action", "add-", kind, kind, item));
    }
    return item != NULL && json_integer_value(json_object_get(item, id_key)) == id ? LAST_ADDED
                                                                                   : id;
}

/* The server checks what is added against the schema that is current by then. */
static void add_arrangement(json_t *updates, const TableMetadata *base,
                            const ArrangementUpdate *update)
{
    int64_t spec_id = add_each(updates, "spec", update->added_specs, "spec-id", update->spec_id);

    if (update->spec_id != base->spec_id)
        add_number(updates, "set-default-spec", "spec-id", spec_id);
    int64_t order_id =
        add_each(updates, "sort-order", update->added_orders, "order-id", update->order_id);

    if (update->order_id != base->order_id)
        add_number(updates, "set-default-sort-order", "sort-order-id", order_id);
    if (update->format_version != base->format_version)
        add_number(updates, "upgrade-format-version", "format-version", update->format_version);
}

/* Older servers need the last column id. Newer ones go by the schemas that they are given. */
static void add_schemas(json_t *updates, const SchemaUpdate *update)
{
    json_int_t current_id = schema_json_id(update->current);

    for (size_t i = 0; i < json_array_size(update->added); i++) {
        json_t *schema = json_array_get(update->added, i);

        json_build_append(updates,
                          json_build("{s:s, s:O, s:I}", "action", "add-schema", "schema", schema,
                                     "last-column-id", (json_int_t)update->last_column_id));
        if (schema == update->current && i + 1 == json_array_size(update->added))
            current_id = LAST_ADDED;
    }
    add_number(updates, "set-current-schema", "schema-id", current_id);
}

json_t *rest_request_commit(const RestName *name, const TableMetadata *base,
                            const MetadataUpdate *update)
{
    json_t *updates = json_build("[]");

    if (update->schema != NULL)
        add_schemas(updates, update->schema);
    if (update->arrangement != NULL)
        add_arrangement(updates, base, update->arrangement);

    /* Older servers take only one id in each. */
    for (size_t i = 0; i < update->expired_count; i++)
        json_build_append(updates, json_build("{s:s, s:[I]}", "action", "remove-snapshots",
                                              "snapshot-ids", (json_int_t)update->expired[i]));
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
                      requirements(base, update), "updates", updates);
}
