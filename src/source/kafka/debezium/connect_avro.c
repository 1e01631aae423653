/* Schemas as the Avro converters write them. */
#include "source/kafka/debezium/connect.h"

typedef struct {
    Slice space;
    Slice name;
    const ConnectType *type;
} Named;

typedef struct {
    Arena *arena;
    LIST(Named) named;
    Error *err;
} Walk;

static const struct {
    const char *name;
    Wire wire;
} wires[] = {
    {"null", WIRE_ANY},      {"boolean", WIRE_BOOLEAN}, {"int", WIRE_INT32},
    {"long", WIRE_INT64},    {"float", WIRE_FLOAT},     {"double", WIRE_DOUBLE},
    {"string", WIRE_STRING}, {"enum", WIRE_STRING},     {"bytes", WIRE_BYTES},
    {"fixed", WIRE_BYTES},   {"array", WIRE_ARRAY},     {"map", WIRE_MAP},
    {"record", WIRE_STRUCT}, {"error", WIRE_STRUCT},
};

static bool read_type(Walk *walk, const Datum *schema, Slice space, ConnectField *out);

/* `space` counts for a name with no dot. */
static Named qualify(Slice name, Slice space)
{
    const uint8_t *dot = name.size > 0 ? memrchr(name.data, '.', name.size) : NULL;

    if (dot == NULL)
        return (Named){.space = space, .name = name};
    size_t size = (size_t)(dot - name.data);

    return (Named){.space = {name.data, size}, .name = {dot + 1, name.size - size - 1}};
}

static const ConnectType *find_named(const Walk *walk, Named wanted)
{
    for (size_t i = 0; i < walk->named.count; i++) {
        const Named *named = &walk->named.items[i];

        if (slice_equal(named->name, wanted.name) && slice_equal(named->space, wanted.space))
            return named->type;
    }
    return NULL;
}

static bool read_reference(Walk *walk, Slice name, Slice space, ConnectField *out)
{
    out->type = find_named(walk, qualify(name, space));
    if (out->type == NULL)
        out->type = find_named(walk, qualify(name, (Slice){0}));
    return out->type != NULL ||
           error_set(walk->err, ERROR_FATAL, "its Avro schema names a type that it lacks");
}

/* An optional value has null first, or last if it has a default. */
static bool read_union(Walk *walk, const Datum *branches, Slice space, ConnectField *out)
{
    static const ConnectType any = {.wire = WIRE_ANY};
    bool has_null = false;

    DATUM_FOR_EACH(branch, branches)
    {
        Slice name = branch->kind == DATUM_STRING ? branch->text : member_text(branch, "type");

        if (slice_is(name, "null"))
            has_null = true;
        else if (!read_type(walk, branch, space, out))
            return false;
    }
    if (branches->count - has_null != 1)
        out->type = &any;
    out->is_optional = has_null;
    return true;
}

static bool read_fields(Walk *walk, const Datum *list, Slice space, ConnectType *out)
{
    if (!datum_is(list, DATUM_ARRAY))
        return error_set(walk->err, ERROR_FATAL, "a record in its Avro schema has no fields");
    ConnectField *fields = ARENA_ARRAY(walk->arena, ConnectField, list->count);

    out->fields = fields;
    DATUM_FOR_EACH(item, list)
    {
        ConnectField *field = &fields[out->field_count++];

        if (!read_type(walk, datum_member(item, "type"), space, field))
            return false;
        field->name = member_text(item, "name");
        field->has_default = is_given(datum_member(item, "default"));
    }
    return true;
}

static bool read_named(Walk *walk, const Datum *schema, Slice space, ConnectType *type)
{
    const Datum *own_space = datum_member(schema, "namespace");
    Named named = qualify(member_text(schema, "name"),
                          datum_is(own_space, DATUM_STRING) ? own_space->text : space);

    if (type->wire == WIRE_STRUCT &&
        !read_fields(walk, datum_member(schema, "fields"), named.space, type))
        return false;
    named.type = type;
    LIST_PUSH(&walk->named, named);
    return true;
}

/* `schema` is just `name`, or an object that has it as its `type`. */
static bool read_declared(Walk *walk, const Datum *schema, Slice name, Slice space,
                          ConnectField *out)
{
    size_t index = 0;
    ConnectField items = {0};

    while (index < COUNT_OF(wires) && !slice_is(name, wires[index].name))
        index++;
    if (index == COUNT_OF(wires))
        return read_reference(walk, name, space, out);
    ConnectType *type = ARENA_NEW(walk->arena, ConnectType);
    Slice narrow = member_text(schema, "connect.type");

    *type = (ConnectType){.wire = wires[index].wire,
                          .name = member_text(schema, "connect.name"),
                          .parameters = datum_member(schema, "connect.parameters"),
                          .avro = schema};
    out->type = type;
    if (type->wire == WIRE_INT32 && (slice_is(narrow, "int16") || slice_is(narrow, "int8")))
        type->wire = WIRE_INT16;
    if (type->wire == WIRE_STRUCT || slice_is(name, "enum") || slice_is(name, "fixed"))
        return read_named(walk, schema, space, type);
    if (type->wire != WIRE_ARRAY && type->wire != WIRE_MAP)
        return true;
    if (!read_type(walk, datum_member(schema, type->wire == WIRE_MAP ? "values" : "items"), space,
                   &items))
        return false;
    type->items = items.type;
    return true;
}

static bool read_type(Walk *walk, const Datum *schema, Slice space, ConnectField *out)
{
    const Datum *inner = datum_member(schema, "type");

    if (datum_is(schema, DATUM_STRING))
        return read_declared(walk, schema, schema->text, space, out);
    if (datum_is(schema, DATUM_ARRAY))
        return read_union(walk, schema, space, out);
    if (inner == NULL)
        return error_set(walk->err, ERROR_FATAL, "a type is missing in its Avro schema");
    if (inner->kind == DATUM_STRING)
        return read_declared(walk, schema, inner->text, space, out);
    return read_type(walk, inner, space, out);
}

bool connect_avro_read(const Datum *const *schemas, size_t count, Arena *arena, ConnectField *out,
                       Error *err)
{
    Walk walk = {.arena = arena, .err = err};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        *out = (ConnectField){0};
        ok = read_type(&walk, schemas[i], (Slice){0}, out);
    }
    free(walk.named.items);
    return ok;
}
