#include "codec/avro/schema.h"

#include <jansson.h>

#include "base/text.h"

#define SCHEMA_BYTES_MAX MIB

enum {
    NAMED_TYPES_MAX = AVRO_TYPES_MAX
};

typedef struct {
    const char *full_name;
    const AvroType *type;
} NamedType;

typedef struct {
    Arena *arena;
    LIST(NamedType) named;
    bool is_series;
    Error *err;
} Parser;

static const struct {
    const char *name;
    AvroType type;
} primitives[] = {
#define PRIMITIVE(...)                           \
    {                                            \
        __VA_ARGS__, .type_count = 1, .depth = 1 \
    }
    {"null", PRIMITIVE(.kind = AVRO_NULL)},
    {"boolean", PRIMITIVE(.kind = AVRO_BOOLEAN)},
    {"int", PRIMITIVE(.kind = AVRO_LONG)},
    {"long", PRIMITIVE(.kind = AVRO_LONG)},
    {"float", PRIMITIVE(.kind = AVRO_FIXED, .fixed_size = sizeof(float), .is_real = true)},
    {"double", PRIMITIVE(.kind = AVRO_FIXED, .fixed_size = sizeof(double), .is_real = true)},
    {"bytes", PRIMITIVE(.kind = AVRO_BYTES)},
    {"string", PRIMITIVE(.kind = AVRO_BYTES, .is_text = true)},
#undef PRIMITIVE
};

static const AvroType *parse_type(Parser *parser, const json_t *json, const char *space);

static AvroType *refuse(Parser *parser, const char *reason)
{
    error_set(parser->err, ERROR_FATAL, "its Avro schema %s", reason);
    return NULL;
}

static AvroType *new_type(Parser *parser, AvroKind kind, size_t fixed_size)
{
    AvroType *type = ARENA_NEW(parser->arena, AvroType);

    *type = (AvroType){.kind = kind, .fixed_size = fixed_size, .type_count = 1, .depth = 1};
    return type;
}

static const char *qualify(Parser *parser, const char *space, const char *name)
{
    if (*space == '\0' || strchr(name, '.') != NULL)
        return name;
    return arena_printf(parser->arena, "%s.%s", space, name);
}

static const AvroType *parse_name(Parser *parser, const char *name, const char *space)
{
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (text_equal(primitives[i].name, name))
            return &primitives[i].type;

    const char *full_name = qualify(parser, space, name);

    for (size_t i = 0; i < parser->named.count; i++)
        if (text_equal(parser->named.items[i].full_name, full_name))
            return parser->named.items[i].type;
    /* As in Java, a type outside any namespace is seen from within one. */
    if (full_name != name)
        return parse_name(parser, name, "");
    return refuse(parser, "uses a type that is unknown or contains itself");
}

static bool add_member(Parser *parser, AvroType *type, AvroMember *member, const json_t *json,
                       const char *space)
{
    member->type = parse_type(parser, json, space);
    if (member->type == NULL)
        return false;
    type->member_count++;
    type->type_count += member->type->type_count;
    type->depth = MAX_OF(type->depth, member->type->depth + 1);
    if (type->type_count > (parser->is_series ? AVRO_SERIES_TYPES_MAX : AVRO_TYPES_MAX) ||
        type->depth > AVRO_DEPTH_MAX) {
        refuse(parser, "is too large or nested too deeply");
        return false;
    }
    return true;
}

static Slice keep_text(Parser *parser, const json_t *text)
{
    return arena_slice(parser->arena,
                       slice_make(json_string_value(text), json_string_length(text)));
}

static bool name_fields(Parser *parser, const json_t *fields, AvroMember *members)
{
    json_t *names = memory_require(json_object());

    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *name = json_object_get(json_array_get(fields, i), "name");

        if (json_is_string(name) && json_object_set(names, json_string_value(name), name) == 0)
            members[i].name = keep_text(parser, name);
    }
    bool ok = json_object_size(names) == json_array_size(fields);

    json_decref(names);
    return ok;
}

static const AvroType *parse_members(Parser *parser, AvroKind kind, const json_t *list,
                                     const char *space)
{
    if (!json_is_array(list))
        return refuse(parser, "has a record with no list of fields");
    AvroType *type = new_type(parser, kind, 0);
    AvroMember *members = ARENA_ARRAY(parser->arena, AvroMember, json_array_size(list));

    type->members = members;
    if (kind == AVRO_RECORD && parser->is_series && !name_fields(parser, list, members))
        return refuse(parser, "has a record whose fields lack names, or share one");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const json_t *id = json_object_get(item, "field-id");

        members[i].field_id = json_is_integer(id) ? json_integer_value(id) : AVRO_NO_FIELD_ID;
        if (!add_member(parser, type, &members[i],
                        kind == AVRO_RECORD ? json_object_get(item, "type") : item, space))
            return NULL;
    }
    return type;
}

static const AvroType *parse_collection(Parser *parser, AvroKind kind, const json_t *items,
                                        const char *space)
{
    AvroType *type = new_type(parser, kind, 0);
    AvroMember *member = ARENA_NEW(parser->arena, AvroMember);

    type->members = member;
    return add_member(parser, type, member, items, space) ? type : NULL;
}

static const AvroType *parse_fixed(Parser *parser, const json_t *size)
{
    if (!json_is_integer(size) || json_integer_value(size) < 0)
        return refuse(parser, "has a fixed type with no size");
    return new_type(parser, AVRO_FIXED, (size_t)json_integer_value(size));
}

static const AvroType *parse_enum(Parser *parser, const json_t *list)
{
    AvroType *type = new_type(parser, AVRO_LONG, 0);
    Slice *symbols = ARENA_ARRAY(parser->arena, Slice, json_array_size(list));

    type->symbols = symbols;
    type->symbol_count = json_array_size(list);
    for (size_t i = 0; i < type->symbol_count; i++) {
        if (!json_is_string(json_array_get(list, i)))
            return refuse(parser, "has an enum with a symbol that is no string");
        symbols[i] = keep_text(parser, json_array_get(list, i));
    }
    return type;
}

/* The name is entered once the type is complete, so that nothing inside it can refer to it. */
static const AvroType *parse_named(Parser *parser, const json_t *json, const char *kind,
                                   const char *space)
{
    const char *name = json_string_value(json_object_get(json, "name"));
    const char *own_space = json_string_value(json_object_get(json, "namespace"));

    if (name == NULL)
        return refuse(parser, "has a type that lacks its name");
    const char *full_name = qualify(parser, own_space != NULL ? own_space : space, name);
    const char *dot = strrchr(full_name, '.');
    Slice inner = slice_make(full_name, dot != NULL ? (size_t)(dot - full_name) : 0);
    const AvroType *type;

    if (text_equal(kind, "fixed"))
        type = parse_fixed(parser, json_object_get(json, "size"));
    else if (text_equal(kind, "enum"))
        type = parse_enum(parser, json_object_get(json, "symbols"));
    else
        type = parse_members(parser, AVRO_RECORD, json_object_get(json, "fields"),
                             arena_slice_text(parser->arena, inner));
    if (parser->named.count == NAMED_TYPES_MAX)
        return refuse(parser, "is too large or nested too deeply");
    if (type != NULL)
        LIST_PUSH(&parser->named, (NamedType){arena_text(parser->arena, full_name), type});
    return type;
}

/* The JSON parser has a limit on depth, which bounds this recursion. */
static const AvroType *parse_type(Parser *parser, const json_t *json, const char *space)
{
    if (json_is_string(json))
        return parse_name(parser, json_string_value(json), space);
    if (json_is_array(json))
        return parse_members(parser, AVRO_UNION, json, space);

    const char *kind = json_string_value(json_object_get(json, "type"));

    if (kind == NULL)
        return refuse(parser, "has something else in place of a type");
    if (text_equal(kind, "array"))
        return parse_collection(parser, AVRO_ARRAY, json_object_get(json, "items"), space);
    if (text_equal(kind, "map"))
        return parse_collection(parser, AVRO_MAP, json_object_get(json, "values"), space);
    if (text_equal(kind, "record") || text_equal(kind, "fixed") || text_equal(kind, "enum"))
        return parse_named(parser, json, kind, space);
    return parse_name(parser, kind, space);
}

static const AvroType *parse_text(Parser *parser, Slice json)
{
    if (json.size == 0 || json.size > SCHEMA_BYTES_MAX)
        return refuse(parser, "is missing or too large");
    json_error_t fault;
    json_t *root = json_loadb((const char *)json.data, json.size,
                              JSON_DECODE_ANY | (parser->is_series ? JSON_ALLOW_NUL : 0), &fault);

    if (root == NULL) {
        error_set(parser->err, ERROR_FATAL, "its Avro schema is not JSON: %s", fault.text);
        return NULL;
    }
    const AvroType *type = parse_type(parser, root, "");

    json_decref(root);
    return type;
}

bool avro_schema_parse(Slice json, Arena *arena, const AvroType **out, Error *err)
{
    Parser parser = {.arena = arena, .err = err};

    *out = parse_text(&parser, json);
    free(parser.named.items);
    return *out != NULL;
}

bool avro_schema_parse_series(const Slice *texts, size_t count, Arena *arena, const AvroType **out,
                              Error *err)
{
    Parser parser = {.arena = arena, .is_series = true, .err = err};

    *out = parse_text(&parser, texts[0]);
    for (size_t i = 1; i < count && *out != NULL; i++)
        *out = parse_text(&parser, texts[i]);
    free(parser.named.items);
    return *out != NULL;
}
