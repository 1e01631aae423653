#include "source/kafka/debezium/meaning.h"

#include <xxhash.h>

#include "base/scan.h"
#include "row/decimal.h"
#include "source/kafka/debezium/values.h"

#define CONNECT "org.apache.kafka.connect.data."
#define DATA "io.debezium.data."
#define TIME "io.debezium.time."

/* What column.propagate.source.type adds. */
#define SOURCE_COLUMN "__debezium.source.column."

#define ON(wire) (1U << (wire))
#define ON_WHOLE (ON(WIRE_INT16) | ON(WIRE_INT32) | ON(WIRE_INT64))

enum {
    MILLI = 1000000,
    MICRO = 1000,
    NANO = 1,
    UNSIGNED_BIGINT_DIGITS = 20,
    AVRO_FALLBACK_PRECISION = 64, /* what the converter writes where Connect has none */
};

typedef void Refiner(const ConnectType *type, const MeaningContext *context, ShapeField *field,
                     Reading *reading);

typedef struct {
    const char *name; /* Connect's, or Avro's logical type */
    unsigned wires;
    TypeKind kind;
    const char *shown;
    char category;
    ValueReader *read;
    int32_t unit_ns;
    Refiner *refine; /* for what the parameters say */
} Meaning;

static Refiner refine_array, refine_bits, refine_decimal, refine_enum, refine_map, refine_string,
    refine_time;

#define DATE_AS(name, wires) {name, wires, TYPE_DATE, "date", 'D', debezium_read_date, 0, NULL}
#define TIME_AS(name, wires, unit) \
    {name, wires, TYPE_STRING, "time", 'D', debezium_read_time, unit, refine_time}
#define TIMESTAMP_AS(name, wires, unit) \
    {name, wires, TYPE_TIMESTAMP, "timestamp", 'D', debezium_read_timestamp, unit, NULL}
#define INSTANT_AS(name, wires, unit) \
    {name, wires, TYPE_TIMESTAMPTZ, "timestamptz", 'D', debezium_read_timestamp, unit, NULL}
#define INTERVAL_AS(name, wires, unit) \
    {name, wires, TYPE_STRING, "interval", 'T', debezium_read_interval, unit, NULL}
#define TEXT_AS(name, wire, shown, category, read, refine) \
    {name, ON(wire), TYPE_STRING, shown, category, read, 0, refine}
#define PLAIN(kind, shown, category, read, refine) {NULL, 0, kind, shown, category, read, 0, refine}

static const Meaning logical_meanings[] = {
    DATE_AS(TIME "Date", ON_WHOLE),
    DATE_AS(TIME "IsoDate", ON(WIRE_STRING)),
    DATE_AS(CONNECT "Date", ON_WHOLE),
    DATE_AS("date", ON_WHOLE),
    TIME_AS(TIME "Time", ON_WHOLE, MILLI),
    TIME_AS(TIME "MicroTime", ON_WHOLE, MICRO),
    TIME_AS(TIME "NanoTime", ON_WHOLE, NANO),
    TIME_AS(TIME "IsoTime", ON(WIRE_STRING), 0),
    TIME_AS(CONNECT "Time", ON_WHOLE, MILLI),
    TIME_AS("time-millis", ON_WHOLE, MILLI),
    TIME_AS("time-micros", ON_WHOLE, MICRO),
    TIMESTAMP_AS(TIME "Timestamp", ON_WHOLE, MILLI),
    TIMESTAMP_AS(TIME "MicroTimestamp", ON_WHOLE, MICRO),
    TIMESTAMP_AS(TIME "NanoTimestamp", ON_WHOLE, NANO),
    TIMESTAMP_AS(TIME "IsoTimestamp", ON(WIRE_STRING), 0),
    TIMESTAMP_AS(CONNECT "Timestamp", ON_WHOLE, MILLI),
    TIMESTAMP_AS("local-timestamp-millis", ON_WHOLE, MILLI),
    TIMESTAMP_AS("local-timestamp-micros", ON_WHOLE, MICRO),
    INSTANT_AS(TIME "ZonedTimestamp", ON(WIRE_STRING), 0),
    INSTANT_AS("timestamp-millis", ON_WHOLE, MILLI),
    INSTANT_AS("timestamp-micros", ON_WHOLE, MICRO),
    INTERVAL_AS(TIME "MicroDuration", ON_WHOLE | ON(WIRE_DOUBLE), MICRO),
    INTERVAL_AS(TIME "NanoDuration", ON_WHOLE | ON(WIRE_DOUBLE), NANO),
    INTERVAL_AS(TIME "Interval", ON(WIRE_STRING), 0),
    TEXT_AS(TIME "ZonedTime", WIRE_STRING, "timetz", 'D', debezium_read_zoned_time, NULL),
    TEXT_AS(CONNECT "Decimal", WIRE_BYTES, "numeric", 'N', debezium_read_decimal, refine_decimal),
    TEXT_AS("decimal", WIRE_BYTES, "numeric", 'N', debezium_read_decimal, refine_decimal),
    TEXT_AS(DATA "VariableScaleDecimal", WIRE_STRUCT, "numeric", 'N',
            debezium_read_variable_decimal, NULL),
    TEXT_AS(DATA "Bits", WIRE_BYTES, "varbit", 'V', debezium_read_bits, refine_bits),
    TEXT_AS(DATA "Json", WIRE_STRING, "json", 'U', debezium_read_string, NULL),
    TEXT_AS(DATA "Xml", WIRE_STRING, "xml", 'U', debezium_read_string, NULL),
    TEXT_AS(DATA "Uuid", WIRE_STRING, "uuid", 'U', debezium_read_string, NULL),
    TEXT_AS("uuid", WIRE_STRING, "uuid", 'U', debezium_read_string, NULL),
    TEXT_AS(DATA "Enum", WIRE_STRING, "text", 'S', debezium_read_string, refine_enum),
    TEXT_AS(DATA "geometry.Point", WIRE_STRUCT, "point", 'G', debezium_read_point, NULL),
    TEXT_AS(DATA "geometry.Geometry", WIRE_STRUCT, "text", 'S', debezium_read_geometry, NULL),
    TEXT_AS(DATA "geometry.Geography", WIRE_STRUCT, "text", 'S', debezium_read_geometry, NULL),
};

static const Meaning wire_meanings[WIRE_COUNT] = {
    [WIRE_BOOLEAN] = PLAIN(TYPE_BOOLEAN, "bool", 'B', debezium_read_boolean, NULL),
    [WIRE_INT16] = PLAIN(TYPE_INT, "int2", 'N', debezium_read_integer, NULL),
    [WIRE_INT32] = PLAIN(TYPE_INT, "int4", 'N', debezium_read_integer, NULL),
    [WIRE_INT64] = PLAIN(TYPE_LONG, "int8", 'N', debezium_read_integer, NULL),
    [WIRE_FLOAT] = PLAIN(TYPE_FLOAT, "float4", 'N', debezium_read_real, NULL),
    [WIRE_DOUBLE] = PLAIN(TYPE_DOUBLE, "float8", 'N', debezium_read_real, NULL),
    [WIRE_STRING] = PLAIN(TYPE_STRING, "text", 'S', debezium_read_string, refine_string),
    [WIRE_BYTES] = PLAIN(TYPE_BINARY, "bytea", 'U', debezium_read_bytes, NULL),
    [WIRE_ARRAY] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, refine_array),
    [WIRE_MAP] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, refine_map),
    [WIRE_STRUCT] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, NULL),
    [WIRE_ANY] = PLAIN(TYPE_STRING, "json", 'U', debezium_read_json, NULL),
};

/* NULL if there is none. */
static const Meaning *find_named(Slice name, Wire wire)
{
    for (size_t i = 0; name.size > 0 && i < COUNT_OF(logical_meanings); i++) {
        if (logical_meanings[i].wires & ON(wire) && slice_is(name, logical_meanings[i].name))
            return &logical_meanings[i];
    }
    return NULL;
}

static const Meaning *find_meaning(const ConnectType *type)
{
    const Meaning *found = find_named(type->name, type->wire);

    if (found == NULL)
        found = find_named(member_text(type->avro, "logicalType"), type->wire);
    return found != NULL ? found : &wire_meanings[type->wire];
}

bool meaning_is_record(const ConnectType *type)
{
    return find_meaning(type) == &wire_meanings[WIRE_STRUCT];
}

/* Connect's parameters are strings, and Avro's are numbers. `*out` stays if there is none. */
static bool find_number(const Datum *object, const char *name, int32_t *out)
{
    const Datum *member = datum_member(object, name);
    Slice text = member_text(object, name);
    bool is_negative = scan_sign(&text);
    uint64_t size;

    if (datum_is(member, DATUM_INTEGER) && member->integer == (int32_t)member->integer)
        *out = (int32_t)member->integer;
    else if (scan_unsigned(&text, INT32_MAX, &size) && text.size == 0)
        *out = is_negative ? -(int32_t)size : (int32_t)size;
    else
        return false;
    return true;
}

static void show_as(ShapeField *field, const char *name, char category)
{
    field->shown.type_name = name;
    field->shown.category = category;
}

static void set_digits(ShapeField *field, int32_t precision, int32_t scale)
{
    field->type = decimal_type(precision, scale);
    field->shown.modifier = decimal_modifier(precision, scale);
}

/* Of Debezium's types only money and BIGINT UNSIGNED come with no precision. */
static void refine_decimal(const ConnectType *type, const MeaningContext *context,
                           ShapeField *field, Reading *reading)
{
    int32_t precision;

    if (!find_number(type->parameters, "scale", &reading->scale))
        find_number(type->avro, "scale", &reading->scale);
    if (!find_number(type->parameters, "connect.decimal.precision", &precision) &&
        (!find_number(type->avro, "precision", &precision) ||
         (type->name.size > 0 && precision == AVRO_FALLBACK_PRECISION)))
        precision = context->is_mysql && reading->scale == 0 ? UNSIGNED_BIGINT_DIGITS
                                                             : DECIMAL_PRECISION_MAX;
    set_digits(field, precision, reading->scale);
}

/* With decimal.handling.mode=string only the source's own type tells of a number. */
static void refine_string(const ConnectType *type, const MeaningContext *context, ShapeField *field,
                          Reading *reading)
{
    Slice name = member_text(type->parameters, SOURCE_COLUMN "type");
    int32_t precision;
    int32_t scale;

    (void)context;
    if (!ascii_spells(name, "numeric") && !ascii_spells(name, "decimal") &&
        !ascii_spells(name, "decimal unsigned") && !ascii_spells(name, "number"))
        return;
    show_as(field, "numeric", 'N');
    reading->read = debezium_read_spelled_decimal;
    if (find_number(type->parameters, SOURCE_COLUMN "length", &precision) &&
        find_number(type->parameters, SOURCE_COLUMN "scale", &scale))
        set_digits(field, precision, scale);
}

/* MySQL's TIME may be negative, or longer than a day. */
static void refine_time(const ConnectType *type, const MeaningContext *context, ShapeField *field,
                        Reading *reading)
{
    (void)type;
    (void)reading;
    if (context->is_mysql)
        show_as(field, "text", 'S');
}

static void refine_bits(const ConnectType *type, const MeaningContext *context, ShapeField *field,
                        Reading *reading)
{
    int32_t length;

    (void)context;
    if (!find_number(type->parameters, "length", &length) || length < 1 ||
        length > BITS_PADDED_MAX ||
        ascii_spells(member_text(type->parameters, SOURCE_COLUMN "type"), "varbit"))
        return;
    reading->bit_count = length;
    show_as(field, "bit", 'V');
    field->shown.modifier = length;
}

/* The labels are joined by commas, and MySQL's own commas have a backslash. The type's name is not
 * sent, so it is made of them. */
static void refine_enum(const ConnectType *type, const MeaningContext *context, ShapeField *field,
                        Reading *reading)
{
    Slice allowed = member_text(type->parameters, "allowed");

    (void)reading;
    if (allowed.size == 0 || memchr(allowed.data, '\0', allowed.size) != NULL)
        return;
    char *text = arena_slice_text(context->arena, allowed);
    char *end = text;
    size_t count = 1;

    for (const char *at = text; *at != '\0'; at++) {
        bool is_escaped = at[0] == '\\' && at[1] == ',';

        at += is_escaped;
        count += *at == ',' && !is_escaped;
        *end++ = (char)(*at == ',' && !is_escaped ? '\0' : *at);
    }
    *end = '\0';
    const char **labels = ARENA_ARRAY(context->arena, const char *, count);

    for (size_t i = 0; i < count; i++, text += strlen(text) + 1)
        labels[i] = text;
    field->shown.labels = (TextList){labels, count};
    field->shown.type_schema = "public";
    show_as(field, arena_printf(context->arena, "enum_%08x", XXH32(allowed.data, allowed.size, 0)),
            'E');
}

static void refine_map(const ConnectType *type, const MeaningContext *context, ShapeField *field,
                       Reading *reading)
{
    (void)context;
    if (type->items->wire != WIRE_STRING)
        return;
    show_as(field, "text", 'S');
    reading->read = debezium_read_hstore;
}

/* With `read` left as the one that knows no placeholder. */
static ShapeField describe(const ConnectType *type, const MeaningContext *context)
{
    const Meaning *meaning = find_meaning(type);
    Reading *reading = ARENA_NEW(context->arena, Reading);
    ShapeField field = {.type = {.kind = meaning->kind},
                        .shown = {.type_schema = "pg_catalog", .modifier = -1},
                        .detail = reading};

    *reading = (Reading){
        .placeholder = context->placeholder, .read = meaning->read, .unit_ns = meaning->unit_ns};
    show_as(&field, meaning->shown, meaning->category);
    if (meaning->refine != NULL)
        meaning->refine(type, context, &field, reading);
    field.read = reading->read;
    return field;
}

static void refine_array(const ConnectType *type, const MeaningContext *context, ShapeField *field,
                         Reading *reading)
{
    if (type->items->wire == WIRE_ARRAY)
        return;
    ShapeField *element = ARENA_NEW(context->arena, ShapeField);

    *element = describe(type->items, context);
    field->type = type_list_of(element->type, context->arena);
    field->shown = element->shown;
    field->shown.is_array = true;
    reading->read = debezium_read_array;
    reading->element = element;
}

ShapeField meaning_of(const ConnectField *field, const MeaningContext *context)
{
    ShapeField made = describe(field->type, context);

    made.name = arena_slice_text(context->arena, field->name);
    made.has_default = field->has_default;
    made.shown.name = made.name;
    made.shown.not_null = !field->is_optional;
    if (field->type->wire >= WIRE_STRING)
        made.read = debezium_read_or_keep;
    return made;
}
