/* Schemas as JsonConverter writes them. */
#include "source/kafka/debezium/connect.h"

static const struct {
    const char *name;
    Wire wire;
} wires[] = {
    {"boolean", WIRE_BOOLEAN}, {"int8", WIRE_INT16},    {"int16", WIRE_INT16},
    {"int32", WIRE_INT32},     {"int64", WIRE_INT64},   {"float", WIRE_FLOAT},
    {"float32", WIRE_FLOAT},   {"double", WIRE_DOUBLE}, {"float64", WIRE_DOUBLE},
    {"string", WIRE_STRING},   {"bytes", WIRE_BYTES},   {"array", WIRE_ARRAY},
    {"map", WIRE_MAP},         {"struct", WIRE_STRUCT},
};

static bool find_wire(const Datum *schema, Wire *out)
{
    Slice name = member_text(schema, "type");

    for (size_t i = 0; i < COUNT_OF(wires); i++) {
        if (slice_is(name, wires[i].name)) {
            *out = wires[i].wire;
            return true;
        }
    }
    return false;
}

static bool read_fields(const Datum *list, Arena *arena, ConnectType *out, Error *err)
{
    if (!datum_is(list, DATUM_ARRAY))
        return error_set(err, ERROR_FATAL, "a struct in its schema has no fields");
    ConnectField *fields = ARENA_ARRAY(arena, ConnectField, list->count);

    out->fields = fields;
    DATUM_FOR_EACH(item, list)
    {
        ConnectField *field = &fields[out->field_count++];

        if (!connect_json_read(item, arena, field, err))
            return false;
        field->name = member_text(item, "field");
    }
    return true;
}

bool connect_json_read(const Datum *schema, Arena *arena, ConnectField *out, Error *err)
{
    ConnectType *type = ARENA_NEW(arena, ConnectType);
    const Datum *optional = datum_member(schema, "optional");
    ConnectField items;

    *out = (ConnectField){.type = type,
                          .is_optional = datum_is(optional, DATUM_BOOLEAN) && optional->boolean,
                          .has_default = is_given(datum_member(schema, "default"))};
    if (!find_wire(schema, &type->wire))
        return error_set(err, ERROR_FATAL, "its schema has a type that Kafka Connect lacks");
    type->name = member_text(schema, "name");
    type->parameters = datum_member(schema, "parameters");
    if (type->wire == WIRE_STRUCT)
        return read_fields(datum_member(schema, "fields"), arena, type, err);
    if (type->wire != WIRE_ARRAY && type->wire != WIRE_MAP)
        return true;
    if (!connect_json_read(datum_member(schema, type->wire == WIRE_MAP ? "values" : "items"), arena,
                           &items, err))
        return false;
    type->items = items.type;
    return true;
}
