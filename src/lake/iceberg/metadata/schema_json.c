#include "lake/iceberg/metadata/schema_json.h"

#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"

static json_t *fields_json(const Schema *schema);

static json_t *type_json(const Field *field)
{
    char name[TYPE_TEXT_SIZE];

    if (type_is_primitive(field->type))
        return json_build_text(type_format(field->type, name));
    if (type_is_struct(field->type))
        return json_build("{s:s, s:o}", "type", "struct", "fields",
                          fields_json(field->type.members));
    Field element = field_element(field);

    return json_build("{s:s, s:i, s:o, s:b}", "type", "list", "element-id", element.id, "element",
                      type_json(&element), "element-required", false);
}

static json_t *fields_json(const Schema *schema)
{
    json_t *fields = json_build("[]");

    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];

        json_build_append(fields, json_build("{s:i, s:o, s:b, s:o}", "id", field->id, "name",
                                             json_build_text(field->name), "required",
                                             field->required, "type", type_json(field)));
    }
    return fields;
}

static bool key_can_identify(const Schema *schema)
{
    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];

        if (field->is_key && (!field->required || !type_is_primitive(field->type) ||
                              type_kind_is_real(field->type.kind)))
            return false;
    }
    return true;
}

json_t *schema_json_of(const Schema *schema, int64_t schema_id)
{
    json_t *identifiers = json_build("[]");
    bool identifies = key_can_identify(schema);

    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].is_key && identifies)
            json_build_append(identifiers, json_integer(schema->fields[i].id));
    return json_build("{s:s, s:I, s:o, s:o}", "type", "struct", "schema-id", (json_int_t)schema_id,
                      "identifier-field-ids", identifiers, "fields", fields_json(schema));
}

json_t *schema_json_create(const Schema *schema, int64_t *last_id)
{
    Arena arena = {0};
    Schema numbered = schema_copy(schema, &arena);

    *last_id = schema_assign_ids(&numbered, 0);
    json_t *json = schema_json_of(&numbered, 0);

    arena_free(&arena);
    return json;
}

int64_t schema_json_id(const json_t *json)
{
    return json_integer_value(json_object_get(json, "schema-id"));
}

bool schema_json_parse_id(const json_t *json, int32_t *out)
{
    json_int_t id = json_integer_value(json);

    *out = (int32_t)id;
    return json_is_integer(json) && id >= 0 && id <= FIELD_ID_MAX;
}

static bool parse_primitive(const json_t *json, Type *out)
{
    Error unused;

    return json_is_string(json) && type_parse(json_string_value(json), out, &unused) &&
           !out->is_list;
}

/* `depth` counts the lists and structs around it. */
static bool parse_type(const json_t *json, size_t depth, Arena *arena, Field *field);

static bool parse_list(const json_t *json, size_t depth, Arena *arena, Field *field)
{
    Field element = {0};

    if (!parse_type(json_object_get(json, "element"), depth + 1, arena, &element) ||
        !json_is_false(json_object_get(json, "element-required")) ||
        !schema_json_parse_id(json_object_get(json, "element-id"), &element.id))
        return false;
    field_make_list(field, &element, arena);
    return true;
}

/* All but the type. */
static bool parse_label(const json_t *json, Arena *arena, Field *out)
{
    const char *name = json_string_value(json_object_get(json, "name"));
    const json_t *required = json_object_get(json, "required");

    if (name == NULL || !json_is_boolean(required))
        return false;
    out->name = arena_text(arena, name);
    out->required = json_is_true(required);
    return schema_json_parse_id(json_object_get(json, "id"), &out->id);
}

static bool has_value(const json_t *object, const char *key)
{
    return json_object_get(object, key) != NULL && !json_is_null(json_object_get(object, key));
}

static bool parse_struct(const json_t *fields, size_t depth, Arena *arena, Field *field)
{
    Schema *members = ARENA_NEW(arena, Schema);

    members->fields = ARENA_ARRAY(arena, Field, json_array_size(fields));
    for (; members->count < json_array_size(fields); members->count++) {
        const json_t *json = json_array_get(fields, members->count);
        Field *member = &members->fields[members->count];

        if (!parse_label(json, arena, member) || member->required ||
            has_value(json, "initial-default") || has_value(json, "write-default") ||
            schema_find(members, member->name) != NULL ||
            !parse_type(json_object_get(json, "type"), depth + 1, arena, member))
            return false;
    }
    field->type = type_struct_of(members);
    return members->count > 0;
}

static bool parse_type(const json_t *json, size_t depth, Arena *arena, Field *field)
{
    const char *kind = json_string_value(json_object_get(json, "type"));

    if (depth < TYPE_DEPTH_MAX && text_equal(kind, "list"))
        return parse_list(json, depth, arena, field);
    if (depth < TYPE_DEPTH_MAX && text_equal(kind, "struct"))
        return parse_struct(json_object_get(json, "fields"), depth, arena, field);
    return parse_primitive(json, &field->type);
}

static bool parse_field(const json_t *json, Arena *arena, Field *out, Error *err)
{
    if (!parse_label(json, arena, out))
        return error_set(err, ERROR_FATAL, "a field of its schema is malformed");
    return parse_type(json_object_get(json, "type"), 0, arena, out) ||
           error_set(err, ERROR_DECISION, "its column \"%s\" has a type that walberg cannot write",
                     out->name);
}

static bool mark_key(Schema *schema, const json_t *id, Error *err)
{
    for (size_t i = 0; json_is_integer(id) && i < schema->count; i++) {
        if (schema->fields[i].id == json_integer_value(id)) {
            schema->fields[i].is_key = true;
            return true;
        }
    }
    return error_set(err, ERROR_FATAL, "an identifier field of its schema is not a column");
}

bool schema_json_parse(const json_t *json, Arena *arena, Schema *out, Error *err)
{
    const json_t *fields = json_object_get(json, "fields");
    const json_t *identifiers = json_object_get(json, "identifier-field-ids");

    if (!json_is_array(fields))
        return error_set(err, ERROR_FATAL, "its schema has no list of fields");
    out->count = json_array_size(fields);
    out->fields = ARENA_ARRAY(arena, Field, out->count);
    for (size_t i = 0; i < out->count; i++)
        if (!parse_field(json_array_get(fields, i), arena, &out->fields[i], err))
            return false;
    for (size_t i = 0; i < json_array_size(identifiers); i++)
        if (!mark_key(out, json_array_get(identifiers, i), err))
            return false;
    return true;
}

bool schema_json_find_field(const json_t *table, int64_t id, Arena *arena, Field *out)
{
    const json_t *schemas = json_object_get(table, "schemas");
    Error unused;

    *out = (Field){0};
    for (size_t i = json_array_size(schemas); i-- > 0;) {
        const json_t *fields = json_object_get(json_array_get(schemas, i), "fields");

        for (size_t j = 0; j < json_array_size(fields); j++)
            if (json_integer_value(json_object_get(json_array_get(fields, j), "id")) == id)
                return parse_field(json_array_get(fields, j), arena, out, &unused);
    }
    return false;
}

const char *schema_json_key_columns(const Schema *schema, Arena *arena)
{
    if (key_can_identify(schema))
        return NULL;
    json_t *names = json_build("[]");

    for (size_t i = 0; i < schema->count; i++)
        if (schema->fields[i].is_key)
            json_build_append(names, json_build_text(schema->fields[i].name));
    const char *value = json_build_string(names, arena);

    json_decref(names);
    return value;
}

bool schema_json_mark_key_columns(const char *value, Schema *schema, Error *err)
{
    if (value == NULL)
        return true;
    json_t *names = json_loads(value, 0, NULL);
    bool ok = json_is_array(names);

    for (size_t i = 0; ok && i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        Field *field = name != NULL ? schema_find(schema, name) : NULL;

        ok = field != NULL;
        if (ok)
            field->is_key = true;
    }
    json_decref(names);
    return ok || error_set(err, ERROR_DECISION,
                           "its property " KEY_COLUMNS_PROPERTY " is not a list of its columns");
}
