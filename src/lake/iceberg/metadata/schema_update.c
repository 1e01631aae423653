#include "lake/iceberg/metadata/schema_update.h"

#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"
#include "lake/iceberg/metadata/json_text.h"
#include "lake/iceberg/metadata/schema_json.h"

static json_t *field_at(const json_t *holder, size_t index)
{
    return json_array_get(json_object_get(holder, "fields"), index);
}

/* The struct that a field is, or that its lists hold. For any other, field_at finds nothing in it.
 */
static json_t *members_of(const json_t *field)
{
    json_t *type = json_object_get(field, "type");

    while (json_object_get(type, "element") != NULL)
        type = json_object_get(type, "element");
    return type;
}

static void keep_comments(const json_t *old, const Schema *schema, json_t *json)
{
    for (size_t i = 0; field_at(old, i) != NULL; i++) {
        const char *comment = json_text_at(field_at(old, i), "doc");
        const json_t *old_members = members_of(field_at(old, i));
        int32_t id = (int32_t)json_integer_value(json_object_get(field_at(old, i), "id"));
        const Field *field =
            comment != NULL || json_is_object(old_members) ? schema_find_id(schema, id) : NULL;

        if (field == NULL)
            continue;
        json_t *kept = field_at(json, (size_t)(field - schema->fields));
        Type inner = field->type;

        while (inner.is_list)
            inner = type_element(inner);
        if (comment != NULL)
            json_build_set(kept, "doc", json_build_text(comment));
        if (inner.members != NULL)
            keep_comments(old_members, inner.members, members_of(kept));
    }
}

static bool have_same_comments(const json_t *a, const json_t *b)
{
    bool same = true;

    for (size_t i = 0; same && field_at(a, i) != NULL; i++)
        same =
            text_equal(json_text_at(field_at(a, i), "doc"), json_text_at(field_at(b, i), "doc")) &&
            have_same_comments(members_of(field_at(a, i)), members_of(field_at(b, i)));
    return same;
}

/* Writers differ in how they spell types and order identifiers, so the JSON is not compared. */
static bool is_same(const json_t *a, const json_t *b)
{
    Arena arena = {0};
    Schema left;
    Schema right;
    Error unused;
    bool same = schema_json_parse(a, &arena, &left, &unused) &&
                schema_json_parse(b, &arena, &right, &unused) && schema_equal(&left, &right) &&
                have_same_comments(a, b);

    arena_free(&arena);
    return same;
}

/* NULL if `schemas` has none like `wanted`. Then `*highest_id` is at least that of each. */
static const json_t *find_same(const json_t *schemas, const json_t *wanted, int64_t *highest_id)
{
    for (size_t i = 0; i < json_array_size(schemas); i++) {
        const json_t *schema = json_array_get(schemas, i);
        int64_t id = schema_json_id(schema);

        if (is_same(schema, wanted))
            return schema;
        *highest_id = MAX_OF(*highest_id, MIN_OF(id, INT32_MAX));
    }
    return NULL;
}

static const json_t *record(SchemaUpdate *update, const TableMetadata *base, const Schema *schema)
{
    json_t *json = schema_json_of(schema, 0);
    int64_t highest_id = 0;

    keep_comments(base->schema, schema, json);
    const json_t *known = find_same(json_object_get(base->root, "schemas"), json, &highest_id);

    if (known == NULL)
        known = find_same(update->added, json, &highest_id);
    if (known != NULL) {
        json_decref(json);
        return known;
    }
    json_build_set(json, "schema-id", json_integer(highest_id + 1));
    json_build_append(update->added, json);
    return json;
}

SchemaUpdate schema_update_plan(const TableMetadata *base, const Schema *schemas, size_t count)
{
    SchemaUpdate update = {.added = json_build("[]"), .last_column_id = base->last_column_id};

    for (size_t i = 0; i < count; i++) {
        int64_t highest = schema_highest_id(&schemas[i]);

        update.current = record(&update, base, &schemas[i]);
        update.last_column_id = MAX_OF(update.last_column_id, highest);
    }
    return update;
}

void schema_update_free(SchemaUpdate *update)
{
    json_decref(update->added);
    *update = (SchemaUpdate){0};
}
