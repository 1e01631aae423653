#include "lake/iceberg/reading/columns.h"

#include <inttypes.h>

#include "base/text.h"
#include "lake/iceberg/metadata/json_text.h"

enum {
    NESTING_MAX = 32
};

typedef struct {
    Arena *arena;
    const char *name; /* of the innermost field, for messages */
    unsigned depth;
} Place;

static bool parse_type(const json_t *type, Place place, TableColumn *out, Error *err);

static bool malformed(Error *err)
{
    return error_set(err, ERROR_FATAL, "its schema is missing or malformed");
}

static bool refuse(Place place, const char *what, const char *detail, Error *err)
{
    error_set(err, ERROR_DECISION, "its column \"%s\" has %s%s, which walberg cannot read",
              place.name, what, detail);
    return error_hint(err, "read the table with another engine");
}

static bool parse_member(const json_t *json, const char *id_key, const char *type_key, Place place,
                         TableColumn *out, Error *err)
{
    const json_t *id = json_object_get(json, id_key);

    if (!json_is_integer(id) || json_integer_value(id) < 0 || json_integer_value(id) > INT32_MAX)
        return malformed(err);
    out->name = place.name;
    out->id = (int32_t)json_integer_value(id);
    return parse_type(json_object_get(json, type_key), place, out, err);
}

static bool parse_field(const json_t *json, Place place, TableColumn *out, Error *err)
{
    const json_t *initial = json_object_get(json, "initial-default");

    place.name = json_text_at(json, "name");
    if (place.name == NULL)
        return malformed(err);
    if (initial != NULL && !json_is_null(initial))
        return refuse(place, "a default for older rows", "", err);
    out->required = json_is_true(json_object_get(json, "required"));
    return parse_member(json, "id", "type", place, out, err);
}

static TableColumn *add_members(TableColumn *column, ColumnShape shape, size_t count, Arena *arena)
{
    TableColumn *members = ARENA_ARRAY(arena, TableColumn, count);

    column->shape = shape;
    column->members = members;
    column->member_count = count;
    return members;
}

/* Gives the members, or NULL. */
static TableColumn *parse_struct(const json_t *type, Place place, TableColumn *out, Error *err)
{
    const json_t *fields = json_object_get(type, "fields");
    TableColumn *members = add_members(out, SHAPE_STRUCT, json_array_size(fields), place.arena);
    bool ok = json_is_array(fields) || malformed(err);

    for (size_t i = 0; ok && i < out->member_count; i++)
        ok = parse_field(json_array_get(fields, i), place, &members[i], err);
    return ok ? members : NULL;
}

static bool parse_plain(const char *name, Place place, TableColumn *out, Error *err)
{
    if (text_matches("fixed[*]", name)) {
        out->type.kind = TYPE_BINARY;
        return true;
    }
    return (type_parse(name, &out->type, err) && !out->type.is_list) ||
           refuse(place, "the type ", name, err);
}

static bool parse_type(const json_t *type, Place place, TableColumn *out, Error *err)
{
    const char *kind = json_text_at(type, "type");

    if (json_is_string(type))
        return parse_plain(json_string_value(type), place, out, err);
    if (++place.depth > NESTING_MAX)
        return refuse(place, "too many levels", "", err);
    if (text_equal(kind, "struct"))
        return parse_struct(type, place, out, err) != NULL;
    if (text_equal(kind, "list"))
        return parse_member(type, "element-id", "element", place,
                            add_members(out, SHAPE_LIST, 1, place.arena), err);
    if (!text_equal(kind, "map"))
        return malformed(err);
    TableColumn *members = add_members(out, SHAPE_MAP, 2, place.arena);

    return parse_member(type, "key-id", "key", place, &members[0], err) &&
           parse_member(type, "value-id", "value", place, &members[1], err);
}

/* A key with a part inside a struct is no key of columns. */
static void mark_key(const json_t *ids, TableColumn *columns, size_t count)
{
    unsigned marked = 0;

    for (size_t place = 0; place < json_array_size(ids); place++)
        for (size_t i = 0; i < count; i++)
            if (columns[i].id == json_integer_value(json_array_get(ids, place)))
                columns[i].key_place = ++marked;
    for (size_t i = 0; marked != json_array_size(ids) && i < count; i++)
        columns[i].key_place = 0;
}

bool columns_parse(const json_t *schema, Arena *arena, TableColumns *out, Error *err)
{
    TableColumn root = {0};
    TableColumn *columns = parse_struct(schema, (Place){.arena = arena}, &root, err);

    if (columns == NULL)
        return false;
    mark_key(json_object_get(schema, "identifier-field-ids"), columns, root.member_count);
    *out = (TableColumns){columns, root.member_count};
    return true;
}

static const json_t *find_field(const json_t *schema, int32_t id)
{
    const json_t *fields = json_object_get(schema, "fields");

    for (size_t i = 0; i < json_array_size(fields); i++)
        if (json_integer_value(json_object_get(json_array_get(fields, i), "id")) == id)
            return json_array_get(fields, i);
    return NULL;
}

/* Types only ever widen, and schemas' ids rise. */
static const json_t *find_latest_field(const json_t *table, int32_t id)
{
    const json_t *schemas = json_object_get(table, "schemas");
    const json_t *latest =
        schemas == NULL ? find_field(json_object_get(table, "schema"), id) : NULL;
    int64_t latest_id = -1;

    for (size_t i = json_array_size(schemas); i > 0; i--) {
        const json_t *schema = json_array_get(schemas, i - 1);
        int64_t schema_id = json_integer_value(json_object_get(schema, "schema-id"));
        const json_t *field = schema_id > latest_id ? find_field(schema, id) : NULL;

        if (field != NULL) {
            latest = field;
            latest_id = schema_id;
        }
    }
    return latest;
}

bool columns_find_field(const json_t *table, int32_t id, Arena *arena, Field *out, Error *err)
{
    const json_t *json = find_latest_field(table, id);
    TableColumn column = {0};

    if (json != NULL && !parse_field(json, (Place){.arena = arena}, &column, err))
        return false;
    *out = (Field){.name = column.name, .type = column.type, .id = id};
    if (json != NULL && column.shape == SHAPE_PLAIN)
        return true;
    error_set(err, ERROR_DECISION, "the field %" PRId32 " is no column of a plain type", id);
    return error_hint(err, "read the table with another engine");
}
