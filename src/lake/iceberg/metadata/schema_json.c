#include "lake/iceberg/metadata/schema_json.h"

#include "base/text.h"
#include "lake/iceberg/metadata/json_builder.h"

static json_t *type_json(const Field *field)
{
    char name[TYPE_TEXT_SIZE];

    type_format(type_element(field->type), name);
    if (!field->type.is_list)
        return json_build_text(name);
    return json_build("{s:s, s:i, s:s, s:b}", "type", "list", "element-id", field->element_id,
                      "element", name, "element-required", false);
}

static bool key_can_identify(const Schema *schema)
{
    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];

        if (field->is_key &&
            (!field->required || field->type.is_list || type_kind_is_real(field->type.kind)))
            return false;
    }
    return true;
}

json_t *schema_json_of(const Schema *schema, int64_t schema_id)
{
    json_t *fields = json_build("[]");
    json_t *identifiers = json_build("[]");
    bool identifies = key_can_identify(schema);

    for (size_t i = 0; i < schema->count; i++) {
        const Field *field = &schema->fields[i];

        json_build_append(fields, json_build("{s:i, s:o, s:b, s:o}", "id", field->id, "name",
                                             json_build_text(field->name), "required",
                                             field->required, "type", type_json(field)));
        if (field->is_key && identifies)
            json_build_append(identifiers, json_integer(field->id));
    }
    return json_build("{s:s, s:I, s:o, s:o}", "type", "struct", "schema-id", (json_int_t)schema_id,
                      "identifier-field-ids", identifiers, "fields", fields);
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

static bool parse_type(const json_t *json, Field *field)
{
    if (!text_equal(json_string_value(json_object_get(json, "type")), "list"))
        return parse_primitive(json, &field->type);
    bool ok = parse_primitive(json_object_get(json, "element"), &field->type) &&
              json_is_false(json_object_get(json, "element-required")) &&
              schema_json_parse_id(json_object_get(json, "element-id"), &field->element_id);

    field->type.is_list = true;
    return ok;
}

static bool parse_field(const json_t *json, Arena *arena, Field *out, Error *err)
{
    const char *name = json_string_value(json_object_get(json, "name"));
    const json_t *required = json_object_get(json, "required");

    if (name == NULL || !json_is_boolean(required) ||
        !schema_json_parse_id(json_object_get(json, "id"), &out->id))
        return error_set(err, ERROR_FATAL, "a field of its schema is malformed");
    out->name = arena_text(arena, name);
    out->required = json_is_true(required);
    return parse_type(json_object_get(json, "type"), out) ||
           error_set(err, ERROR_DECISION, "its column \"%s\" has a type that walberg cannot write",
                     name);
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
